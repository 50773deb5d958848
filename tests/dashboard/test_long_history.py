from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from agents.models import Trade
from tests.dashboard.long_history import add_current_work, double, every_page, trade_five_times


def queries_by_page(client, addresses):
    counts = {}
    for address in addresses:
        client.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200, address
        counts[address] = len(queries)
    return counts


def test_no_page_makes_more_queries_as_the_history_grows(client, bench):
    client.force_login(bench.admin)
    client.get("/", {"agent": bench.agent.pk})
    trade_five_times(bench)
    addresses = every_page(bench, Trade.objects.earliest("pk"), "closed-a")
    short = queries_by_page(client, addresses)
    assert len(short) > 15
    with transaction.atomic():
        for _ in range(6):
            double()
        assert Trade.objects.count() == 320
        assert queries_by_page(client, addresses) == short
        transaction.set_rollback(True)

    add_current_work(bench, "first")
    quiet = queries_by_page(client, addresses)
    for name in ("second", "third"):
        add_current_work(bench, name)
    assert queries_by_page(client, addresses) == quiet
