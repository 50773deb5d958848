"""Opportunities, markets, relations and the basket, as a person uses them."""

import re
from datetime import timedelta

import pytest

from agents.execution import decisions
from agents.marketdata import confirmation
from agents.markets.market import Event, Outcome
from agents.models import Opportunity, StoredRelation, Trade
from agents.relations.relation import Kind, Relation
from dashboard.charts import relation_map
from tests.dashboard.long_history import every_page
from tests.dashboard.reading import press_trust, text_of


def queue_form(response):
    form = response.content.decode().partition("/queue/")[2].partition("</form>")[0]
    fields = {}
    for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form):
        fields.setdefault(name, []).append(value)
    return fields


def test_an_opportunity_says_why_it_was_not_proposed(admin, bench):
    bench.rule(min_profit=50)
    bench.race()
    bench.cycle()
    assert f"Not proposed {bench.verdict}" in text_of(admin.get("/opportunities/"))
    assert "+$10.00" in text_of(admin.get("/opportunities/?q=RACE+event&verdict=passed&profit=10"))
    for query in ("q=regatta", "verdict=proposed", "profit=10.01", "when=ended"):
        assert "Nothing matches" in text_of(admin.get(f"/opportunities/?{query}"))


def test_a_verdict_from_before_its_trade_ended_is_not_shown(admin, bench):
    bench.race()
    [trade] = bench.cycle()
    bench.time += timedelta(seconds=1)
    bench.approve(trade)
    assert "Since then" not in text_of(admin.get("/opportunities/"))
    bench.cycle()
    assert f"Since then: {bench.verdict}" in text_of(admin.get("/opportunities/"))


def test_groups_that_break_even_do_not_crowd_out_the_misses(admin, bench):
    for number in range(12):
        bench.race(f"even-{number}", bid="0.50", ask="0.51")
    bench.race("near", bid="0.495", ask="0.51")
    bench.watch()
    text = text_of(admin.get("/opportunities/"))
    assert (text.count("Breaks even"), "Event near1.00¢" in text, "0.00¢" in text) == (3, True, False)


def test_with_nothing_out_of_line_it_shows_the_nearest_miss(admin, bench):
    assert "Reading the markets" in text_of(admin.get("/opportunities/"))
    bench.race(bid="0.49", ask="0.51")
    bench.watch()
    text = text_of(admin.get("/opportunities/"))
    assert "No prices are out of line" in text
    assert "Event race2.00¢" in text


def test_the_funnel_and_the_time_to_approve(admin, bench):
    bench.race("slow")
    bench.race("unwanted")
    slow, unwanted = sorted(bench.cycle(), key=lambda trade: trade.title)
    decisions.reject(bench.admin, unwanted)
    bench.wait(seconds=20)
    bench.watch()
    bench.race("unwanted", "0.49", "0.51")
    bench.watch()
    bench.wait(seconds=25)
    bench.approve(slow)
    text = text_of(admin.get("/opportunities/"))
    assert "Seen2 Proposed2 Approved1 Filled1" in text
    assert "Opportunities last20 s Approval takes45 s" in text
    assert "0.0% of opportunities outlast" in text


def test_pasted_addresses_are_priced_and_queued_for_no_more_than_was_shown(admin, bench):
    bench.race()
    bench.watch()
    page = admin.get("/basket/", {"markets": "https://polymarket.com/event/race?tid=1"})
    assert "Cash needed$90.00" in text_of(page)
    assert "Worst-case profit$10.00" in text_of(page)
    assert not Trade.objects.exists()
    bench.race(size=1000)
    answer = admin.post(f"/agents/{bench.agent.pk}/queue/", queue_form(page))
    trade = Trade.objects.get()
    assert answer["HX-Redirect"] == f"/inbox/{trade.pk}/"
    assert (trade.queued_by, trade.status, trade.max_cost <= 92) == (bench.admin, "pending", True)


def test_an_opportunity_is_priced_within_a_budget(admin, bench):
    bench.race()
    bench.watch()
    opportunity = Opportunity.objects.get()
    page = admin.get("/basket/", {"opportunity": opportunity.pk, "budget": "45"})
    assert "Cash needed$45.00" in text_of(page)
    admin.post(f"/agents/{bench.agent.pk}/queue/", queue_form(page))
    assert Trade.objects.get().opportunity == opportunity


def test_a_basket_that_cannot_be_priced_says_why_and_keeps_what_was_typed(admin, bench):
    bench.race(bid="0.49", ask="0.51")
    bench.watch()
    assert "no market or event at regatta" in text_of(admin.get("/basket/?markets=race+regatta"))
    assert "no sure profit" in text_of(admin.get("/basket/?markets=race"))
    assert "Enter a number" in text_of(admin.get("/basket/?markets=race&budget=lots"))
    bench.feed.down = True
    assert "The feed is down. Markets race" in text_of(admin.get("/basket/?markets=race"))


def test_markets_are_found_by_words_or_address_and_priced_afterwards(admin, bench):
    bench.race()
    bench.list("other", "0.10", "0.125", question="Will it snow in May?")
    bench.watch()
    assert "2 found" in text_of(admin.get("/markets/?show=related"))
    assert "2 found" in text_of(admin.get("/markets/?q=https://polymarket.com/event/race"))
    assert "10¢12.5¢" in text_of(admin.get("/markets/prices/?q=may+SNOW"))
    bench.feed.down = True
    assert "The feed is down" in text_of(admin.get("/markets/prices/"))
    assert "The feed is down" not in text_of(admin.get("/markets/"))


def test_a_broken_relation_is_shown_and_can_be_distrusted_and_confirmed(admin, bench):
    bench.race()
    bench.watch()
    relation, drawing = StoredRelation.objects.get(), "/relations/group/prices/?market=race-b"
    assert "Event race Out of line" in text_of(admin.get("/relations/"))
    assert "At most oneBroken by 10¢" in text_of(admin.get(drawing))
    admin.post(f"/relations/{relation.pk}/distrust/")
    assert "Distrusted by admin Show its line Confirm" in text_of(admin.get(drawing))
    assert "1 untrusted" in text_of(admin.get("/relations/?show=untrusted"))
    assert bench.cycle() == []
    press_trust(admin, admin.get("/relations/preview/", {"relation": relation.pk}))
    assert "Nothing matches" in text_of(admin.get("/relations/?show=untrusted"))
    assert len(bench.cycle()) == 1


@pytest.mark.parametrize(("role", "shared", "status"), [("viewer", True, 403), ("approver", False, 404)])
def test_only_an_approver_of_the_agent_judges_or_queues(client, bench, role, shared, status):
    bench.race()
    bench.watch()
    client.force_login(bench.person("someone", role, shared=shared))
    relation, basket = StoredRelation.objects.get(), {"market": "race", "budget": "50"}
    for address in (f"/relations/{relation.pk}/distrust/", "/relations/confirm/"):
        assert client.post(address, {"relation": relation.pk}).status_code == status
    assert client.post(f"/agents/{bench.agent.pk}/queue/", basket).status_code == status


def test_a_relation_joins_two_groups_into_one_that_names_its_events_briefly(admin, bench):
    for name in ("heat", "final"):
        event = Event(name, title=f"The Harbour Regatta {name}")
        for boat in "AB":
            bench.list(name + boat, "0.4", "0.5", event=event, neg_risk_group=name, title=f"Boat {boat}")
    bench.watch()
    assert "2 groups" in text_of(admin.get("/relations/"))
    relation = Relation(
        Kind.IMPLIES, (Outcome("finalA"), Outcome("heatA")), reason="Only a heat's winner goes on."
    )
    confirmation.confirm(bench.admin, bench.stored, relation)
    assert "Venue, Person43" in text_of(admin.get("/relations/?basis=person"))
    group = text_of(admin.get("/relations/group/?market=finalB"))
    assert ("4 markets · 3 relations" in group, "Boat B… heat" in group) == (True, True)


def test_relations_that_share_a_market_never_share_a_lane():
    ladder = [Relation(Kind.IMPLIES, (Outcome(low), Outcome(high))) for low, high in ("ab", "bc", "cd", "ad")]
    lanes = [line.track.split()[0] for line in relation_map.draw("abcd", ladder).lines]
    assert lanes[0] == lanes[2]
    assert len(set(lanes)) == 3


def test_market_text_stays_text_and_no_query_breaks_a_page(admin, bench):
    markup = '<b id="bold">'
    words = {"question": markup, "title": markup, "rules": markup, "labels": (markup, markup)}
    for rival in "ab":
        bench.list(rival, "0.55", "0.57", event=Event("e", title=markup), neg_risk_group="e", **words)
    trade = bench.approve(*bench.cycle())
    names = ("q", "page", "before", "month", "profit", "budget", "markets", "show", "level")
    for address in [*every_page(bench, trade, "a"), "/basket/?markets=a+b"]:
        assert "<b " not in admin.get(address).content.decode()
        for odd in ("%00", "9" * 30, "-1", "%C2%B2", "http://["):
            query = "&".join(f"{name}={odd}" for name in names)
            assert admin.get(f"{address}{'&' if '?' in address else '?'}{query}").status_code in (200, 404)
