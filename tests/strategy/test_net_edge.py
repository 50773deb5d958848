"""An agent trades by net edge, doubts a return that is too good, and looks again before it sends."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse

from agents import reports
from agents.errors import Refused
from agents.execution import attention
from agents.models import Agent, Rule, StoredRelation, Trade
from agents.research.cards import cards_of
from agents.risk import failure_chance, limits
from agents.strategy import cycles, hiring, manual_trades, resizing
from agents.venues.paper import PaperBroker
from tests.factories import NOW


def before_each_order(monkeypatch, act):
    sent, really_send = [], PaperBroker.send

    def send(broker, order):
        sent.append(order.request.market.id)
        act(sent)
        return really_send(broker, order)

    monkeypatch.setattr(PaperBroker, "send", send)


def test_a_card_has_the_three_parts_of_its_net_edge(bench, client):
    Agent.objects.update(converts=False)
    bench.race(ends_at=NOW + timedelta(days=365))
    [trade] = bench.cycle()
    edge = {name: Decimal(figure) for name, figure in reports.trade(trade)["edge"].items()}
    assert list(edge.values()) == [Decimal("6.14"), 10, Decimal("3.60"), 2, Decimal("0.1279")]
    client.force_login(bench.admin)
    for page in ("/", "/opportunities/"):
        text = client.get(page).text
        assert all(figure in text for figure in ("+$6.14", "$10.00", "$3.60", "$2.00 \u00d7 12.8%"))


@pytest.mark.parametrize("decision", ["rules", "always"])
def test_a_basket_that_loses_to_cash_is_not_proposed_and_shows_why(bench, client, decision):
    Agent.objects.update(converts=False)
    bench.rule(decision=decision)
    bench.race(bid="0.51", ask="0.52", ends_at=NOW + timedelta(days=365))
    assert bench.cycle() == []
    assert (
        "the net edge is -$2.05: $2.00 of profit, less $3.92 for the locked cash, less 13%" in bench.verdict
    )
    assert bench.agent.verdicts.get().edge.net == Decimal("-2.05")
    with pytest.raises(Refused, match="not worth trading"):
        manual_trades.open_markets(bench.admin, bench.agent, ["race-a", "race-b"])

    bench.rule(cost_of_cash=1)
    assert [trade.edge.net for trade in bench.cycle()] == [Decimal("0.89")]


def test_the_greatest_net_edge_is_proposed_first(bench):
    bench.rule(trades_per_cycle=1)
    bench.race("quick", size=20, ends_at=NOW + timedelta(days=1))
    bench.race("risky", bid="0.56", ask="0.80")
    bench.race("best")
    assert [trade.title for trade in bench.cycle()] == ["Event best"]


def test_a_smaller_card_has_less_leg_risk(bench):
    bench.race()
    [trade] = bench.cycle()
    smaller = resizing.resize(bench.admin, trade, Decimal(45))
    assert (trade.leg_risk, smaller.leg_risk) == (2, 1)


def test_a_buy_gets_all_its_shares_when_its_cheap_level_has_gone(bench, monkeypatch):
    bench.race(size=200)
    bench.price("race-a", {"0.58": 50, "0.55": 300}, {"0.59": 200})
    [trade] = bench.cycle()
    before_each_order(monkeypatch, lambda sent: bench.price("race-a", {"0.55": 300}, {"0.59": 200}))
    assert (bench.approve(trade).status, trade.repairs) == ("filled", 0)
    assert trade.actual_profit == trade.expected_profit == 20


def test_the_chance_of_a_failed_leg_is_learned_from_the_agents_orders(bench, monkeypatch):
    assert failure_chance.of(bench.agent) == Decimal("0.2")
    bench.hold("won")
    assert failure_chance.of(bench.agent) == round(Decimal(2) / 11, 4)
    bench.race("lost")
    before_each_order(monkeypatch, lambda sent: len(sent) == 2 and bench.price(sent[1], {}, "0.57"))
    assert bench.approve(*bench.cycle()).status == "failed"
    bench.race("next")
    assert failure_chance.of(bench.agent) == Decimal("0.25")
    assert [trade.edge.failure_chance for trade in bench.cycle()] == [Decimal("0.1522")]


def test_in_auto_a_return_above_the_ceiling_waits_for_a_person_who_is_told_why(bench, client):
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.race(bid="0.80", ask="0.82")
    [trade] = bench.cycle()
    assert (trade.status, trade.orders.count()) == ("pending", 0)
    assert (
        "returns 150.0%, above the ceiling of 15%. The usual cause is a wrong relation" in trade.status_reason
    )
    client.force_login(bench.admin)
    assert "The usual cause is a wrong relation" in client.get("/").text
    assert bench.approve(trade).status == "filled"


def test_the_daily_loss_counts_unhedged_leftovers_at_their_bids(bench, monkeypatch):
    def fail_the_second(sent):
        if len(sent) == 2:
            bench.price(sent[0], "0.55", "0.95")
            bench.price(sent[1], {}, "0.57")

    bench.rule(max_daily_loss=30)
    bench.race()
    before_each_order(monkeypatch, fail_the_second)
    trade = bench.approve(*bench.cycle())
    attention.choose(bench.admin, trade, "keep")
    bench.work()
    bench.cycle()
    assert limits.account_state(bench.agent).loss_today == 40
    bench.race("next")
    assert bench.cycle() == []
    assert "the daily loss limit" in bench.verdict


# Each is written straight to its table, as if the change had raced the approval.
CHANGES = {
    "a lower limit": (lambda: Rule.objects.update(max_trade=50), "the limit of $50.00 a trade"),
    "a lower event limit": (lambda: Rule.objects.update(max_event_exposure=60), "$60.00 an event"),
    "never": (lambda: Rule.objects.update(decision="never"), "says never"),
    "distrust": (lambda: StoredRelation.objects.update(distrusted_at=NOW), "trusted"),
    "two people": (lambda: Rule.objects.update(two_person_amount=10), "two people"),
    "a lower allowance": (lambda: Rule.objects.update(repair_allowance=1), "Prices moved"),
    "oversight": (lambda: Agent.objects.update(mode="oversight"), "waits for a person"),
    "a lower ceiling": (lambda: Rule.objects.update(max_auto_return=5), "above the ceiling"),
}


@pytest.mark.parametrize(("change", "reason"), CHANGES.values(), ids=CHANGES)
def test_a_change_stops_an_approved_trade_before_it_sends(bench, change, reason):
    agent = hiring.adjust(bench.admin, bench.agent, mode="manual")
    bench.race()
    bench.watch()
    bench.work()
    Agent.objects.update(mode="auto")
    agent.refresh_from_db()
    cycle = cycles.observe(agent)
    cycles.solve(cycle)
    cycles.propose(cycle)
    [trade] = cycle.queued
    assert trade.status == "approved"
    change()
    bench.work()
    trade.refresh_from_db()
    assert (trade.status, trade.orders.count(), bench.cash["reserved"]) == ("expired", 0, 0)
    assert reason in trade.status_reason


def test_a_trades_own_reservation_does_not_count_against_it(bench):
    bench.rule(max_exposure=120, max_event_exposure=120)
    bench.race()
    assert bench.approve(*bench.cycle()).status == "filled"


def test_queueing_keeps_to_a_budget_that_was_typed_after_the_pricing(bench, client):
    hiring.adjust(bench.admin, bench.agent, mode="manual")
    bench.race()
    bench.watch()
    client.force_login(bench.admin)
    assert 'hx-include="#id_budget"' in client.get("/basket/?markets=race").text
    client.post(
        f"/agents/{bench.agent.pk}/queue/", {"market": ["race-a", "race-b"], "most": 92, "budget": 20}
    )
    assert bench.agent.trades.get().max_cost == 20


def test_approving_does_not_pass_over_a_smaller_size_that_was_typed(bench, client):
    bench.race()
    [trade] = bench.cycle()
    client.force_login(bench.admin)
    answer = client.post(reverse("approve"), {"terms": f"{trade.pk}:1", "max_cost": "20"})
    assert (answer.status_code, bench.agent.trades.get().status) == (409, "pending")


def test_a_card_never_shows_a_price_above_its_limit(bench):
    bench.race(size=Decimal("50.51"))
    [card] = cards_of(Trade.objects.filter(pk=bench.cycle()[0].pk))
    assert [(leg.price, leg.limit) for leg in card.legs] == [(Decimal("0.45"), Decimal("0.45"))] * 2
