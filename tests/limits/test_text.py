import re
from dataclasses import replace
from importlib import import_module
from pkgutil import walk_packages

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client

from agents import panel, relations
from agents.access import credentials
from agents.errors import Refused
from agents.execution import decisions, kill_switch
from agents.markets.market import Event
from agents.panel.differences import differences
from agents.panel.wording import Wording
from agents.portfolio import exports
from agents.relations.discovery import LONGEST_RULES, discover
from agents.risk import halts
from agents.text import LONGEST_NOTE, LONGEST_TITLE
from tests.relations.wording import yes_if

HOSTILE = "Rain \u202e\x1b[2J" + "x" * 100_000
# These are matched only at the start of a text, or only on names, which readers take up to 500 characters.
NOT_SEARCHED_IN_RULES = {
    *("_BOILERPLATE", "_OF_THRESHOLD", "_LEANS_BACK", "_WINS", "_SPREAD", "_TOTAL", "_BOTH_SCORE"),
    *("_TEAMS", "_CLOSED_COUNT", "_BILLING", "_NAMED_IN_QUESTION"),
}
REPEATED = [
    *("keep ", "again ", "not completed ", "exactly on ", "all markets ", "average ", "from ", "any "),
    *("a", "a.", "a-", "a'", "1,", " ", "http://"),
]


def is_safe(text):
    return "\u202e" not in text and "\x1b" not in text and "x" * (LONGEST_NOTE + 1) not in text


def patterns():
    for package in (relations, panel):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            for name, value in vars(import_module(module.name)).items():
                if isinstance(value, re.Pattern) and name not in NOT_SEARCHED_IN_RULES:
                    yield value


def test_no_pattern_that_searches_rules_takes_quadratic_time(capped):
    """At this length one quadratic search takes about ten seconds, and a linear one a hundredth."""
    unbounded = [pattern for pattern in set(patterns()) if re.search(r"[.\])][*+]", pattern.pattern)]
    assert len(unbounded) > 10
    for pattern in unbounded:
        for piece in REPEATED:
            if len(piece) < 3 or piece.split()[0] in pattern.pattern:
                with capped(seconds=2):
                    pattern.findall(piece * (100_000 // len(piece)))


@pytest.mark.parametrize("piece", ["keep ", "5 on May 5 ", "at 5pm, "])
def test_the_longest_rules_that_are_read_are_related_and_compared_in_bounded_time(capped, piece):
    filler = piece * ((LONGEST_RULES - 200) // len(piece))
    rungs = [yes_if(n, f"Will it be above {n}?", f"it is above {n} {filler}") for n in (5, 6)]
    with capped(seconds=5):
        assert len(discover(rungs)) <= 1
        other = replace(rungs[1], rules=rungs[1].rules.replace(piece * 2, f"{piece}not "))
        assert differences(Wording.of(rungs[0]), Wording.of(other))


def shown_everywhere(bench, client, capsys, trade):
    client.force_login(bench.admin)
    pages = ["/", "/positions/", "/overview/", f"/inbox/{trade.pk}/", "/relations/group/?market=a"]
    call_command("trades", "show", str(trade.pk))
    return [
        *(client.get(page).content.decode() for page in pages),
        *(str(client.get(f"/api/v1/{rows}/").json()) for rows in ("trades", "positions", "events")),
        *(
            "".join(exports.csv_chunks(name, [bench.agent], exports.Period()))
            for name in ("fills", "trades", "ledger")
        ),
        capsys.readouterr().out,
    ]


@pytest.mark.parametrize("stored_earlier", [False, True])
def test_a_hostile_title_reaches_no_page_export_or_terminal(bench, client, capsys, stored_earlier):
    title = "Rain" if stored_earlier else HOSTILE
    for id in "ab":
        bench.list(id, "0.55", "0.57", question=title, event=Event("e", title=title), neg_risk_group="e")
    trade = bench.approve(*bench.cycle())
    if stored_earlier:
        columns = "trade.title position.title storedmarket.question agentevent.message ledgerentry.memo"
        for table, column in (name.split(".") for name in columns.split()):
            connection.cursor().execute(f"UPDATE agents_{table} SET {column} = %s", [HOSTILE])
    shown = shown_everywhere(bench, client, capsys, trade)
    assert all(map(is_safe, shown))
    assert all("Rain \ufffd\ufffd[2J" in shown[place] for place in (1, 5, 8, -1))


def test_a_huge_reason_is_cut_and_the_halt_or_the_rejection_still_holds(bench, capped):
    bench.race()
    [trade] = bench.cycle()
    with capped():
        decisions.reject(bench.admin, trade, "\ud83d\0" + HOSTILE * 20)
        kill_switch.halt(bench.admin, None, "\ud83d\0" + HOSTILE * 20)
    trade.refresh_from_db()
    assert (trade.status, len(trade.status_reason)) == ("rejected", LONGEST_NOTE)
    assert len(halts.why_desk_halted()) == LONGEST_TITLE
    with connection.cursor() as cursor:
        cursor.execute("SELECT message FROM agents_agentevent")
        assert all(is_safe(message) for [message] in cursor.fetchall())


def test_an_agents_name_must_be_printable(bench):
    with pytest.raises(Refused, match="control characters"):
        bench.hire("a\u202eb")


def test_a_request_past_a_limit_of_the_api_is_answered_in_json(bench, capped):
    secret = credentials.issue_token(bench.admin, bench.admin, "test")[1]
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    with capped():
        huge = client.post("/api/v1/desk/halt/", b" " * 100 * 2**20, "application/json")
        crowded = client.get("/api/v1/trades/?" + "a=1&" * 2000)
    assert (huge.status_code, huge.json()) == (
        413,
        {"detail": "The body is larger than the limit of 2.5 MiB."},
    )
    assert (crowded.status_code, list(crowded.json())) == (400, ["detail"])
