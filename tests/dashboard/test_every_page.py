import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents.execution import decisions
from agents.markets.market import Event
from agents.models import Trade
from agents.strategy import manual_trades
from tests.dashboard.mishaps import fail_a_leg
from tests.dashboard.reading import terms_on, text_of


def pages(trade):
    return ["/", "/overview/", "/positions/", "/agent/", "/agents/hire/", f"/inbox/{trade.pk}/"]


def fill_the_desk(bench, round):
    bench.hold(f"held-{round}")
    bench.approve(manual_trades.close(bench.admin, bench.hold(f"closed-{round}")))
    bench.race(f"rejected-{round}")
    decisions.reject(bench.admin, *bench.cycle())
    fail_a_leg(bench, f"broken-{round}")
    bench.race(f"pending-{round}")
    return bench.cycle()[0]


def queries_of(client, address):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return len(queries)


def test_no_page_makes_more_queries_as_the_desk_fills(admin, bench):
    addresses = pages(fill_the_desk(bench, 1))
    admin.get(addresses[-1])
    before = {address: queries_of(admin, address) for address in addresses}
    fill_the_desk(bench, 2)
    assert {address: queries_of(admin, address) for address in addresses} == before


def test_market_text_stays_text_and_no_page_has_inline_code(admin, bench):
    markup = '<b id="bold">'
    for name in ("held", "pending"):
        for rival in "ab":
            words = {"question": markup, "title": markup, "rules": markup + rival, "labels": (markup, markup)}
            event = Event(name, title=markup)
            bench.list(name + rival, "0.55", "0.57", event=event, neg_risk_group=name, **words)
    held, pending = bench.cycle()
    bench.approve(held)
    for address in [*pages(pending), f"/inbox/{pending.pk}/books/"]:
        page = admin.get(address).content.decode()
        assert "<b " not in page
        assert ("&lt;b " in page) == (address != "/agents/hire/")
        assert not re.search(r"<script(?![^>]* src=)|<style| style=| hx-on| on\w+=|(src|href)=\"http", page)


def test_nothing_is_shown_or_done_without_a_login(client, bench):
    bench.race()
    [trade] = bench.cycle()
    for address in pages(trade):
        assert client.get(address)["Location"].startswith("/login/")
    assert client.post("/inbox/approve/", {"terms": f"{trade.pk}:1"})["HX-Redirect"] == "/login/"
    assert Trade.objects.get().status == "pending"


def test_a_viewer_sees_the_card_but_cannot_decide(client, bench):
    bench.race()
    [trade] = bench.cycle()
    client.force_login(bench.person("viewer", "viewer"))
    page = client.get("/")
    assert ("Worst-case profit$10.00" in text_of(page), terms_on(page)) == (True, [])
    assert client.post("/inbox/approve/", {"terms": f"{trade.pk}:1"}).status_code == 403
    assert client.post("/halt/").status_code == 403


def test_an_agent_that_is_not_shared_stays_out_of_sight(client, bench):
    bench.race()
    [trade] = bench.cycle()
    client.force_login(bench.person("outsider", shared=False))
    assert "You have no agent yet" in text_of(client.get("/", {"agent": bench.agent.pk}))
    assert client.get(f"/inbox/{trade.pk}/").status_code == 404
    assert client.get(f"/inbox/{trade.pk}/books/").status_code == 404
    assert client.post(f"/inbox/{trade.pk}/reject/").status_code == 404
