"""A desk as the first release stored it. Never make these files again: later releases must migrate them.

`desk.sql.gz` is its database and `checkpoints.sql.gz` its graphs' checkpoints. Its paper agent holds a
position in the race "held", has a pending trade in "waiting", and died just after the venue took the first
order of a trade in "lost".
"""

import gzip
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection

from agents.marketdata import search
from agents.models import Agent, Order, Trade
from agents.platform import checkpoints
from agents.portfolio import metrics
from agents.risk import rules
from tests.bench import Bench

HERE = Path(__file__).parent


def load(name, target):
    with closing(sqlite3.connect(":memory:")) as stored:
        stored.executescript(gzip.decompress((HERE / name).read_bytes()).decode())
        stored.backup(target)


@pytest.mark.sqlite_only
def test_the_first_releases_desk_opens_whole_and_carries_on(transactional_db, client):
    connection.ensure_connection()
    load("desk.sql.gz", connection.connection)
    load("checkpoints.sql.gz", checkpoints.saver().conn)
    connection.connection.execute(
        "UPDATE agents_storedmarket SET data = json_set(data, '$.volume', '1234.5')"
    )
    call_command("migrate", verbosity=0)
    with Bench() as bench:
        bench.agent = Agent.objects.get()
        carry_on(bench, client)


def carry_on(bench, client):
    def statuses():
        return dict(Trade.objects.filter(kind="open").values_list("title", "status"))

    assert statuses() == {"Event held": "filled", "Event waiting": "pending", "Event lost": "executing"}
    assert [event.title for event in search.find(bench.stored, "event HELD", 5).events] == ["Event held"]
    assert set(bench.stored.markets.values_list("volume", flat=True)) == {1234}
    unknown = Order.objects.get(status="unknown")
    assert [rule.max_trade for rule in rules.visible(bench.admin)] == [2000, 500]
    root = rules.visible(bench.admin)[0]
    assert (root.max_event_exposure, root.cost_of_cash, root.max_auto_return) == (1000, 4, 15)
    assert round(Trade.objects.get(status="pending").annualised_return, 2) == Decimal("1.35")
    client.force_login(bench.admin)
    assert "Event waiting" in client.get("/").text

    for name in ("held", "waiting", "lost"):
        bench.race(name, **{"bid": "0.49", "ask": "0.51"} if name == "held" else {})
    bench.wait(minutes=1)
    bench.approve(Trade.objects.get(status="pending"))
    assert set(statuses().values()) == {"filled"}
    assert Order.objects.filter(token=unknown.token).get().filled == 100

    for market in list(bench.feed.markets):
        bench.resolve(market, int(market.endswith("a")))
    while bench.agent.cycles < 20:
        bench.wait(seconds=5)
    assert (metrics.of(bench.agent).free_cash, bench.audit()) == (10_030, [])
