from decimal import Decimal

import pytest

from agents.errors import Refused
from agents.execution import decisions
from agents.marketdata import addresses, confirmation
from agents.markets.market import Outcome
from agents.relations.relation import Kind, Relation
from agents.strategy import hiring, manual_trades

OPENED, PROPOSED = [("open", "filled")], [("open", "pending")]
CLOSED, CLOSE_PROPOSED = [("close", "filled")], [("close", "pending")]


def queued(trades):
    return [(trade.kind, trade.status) for trade in trades]


@pytest.mark.parametrize(
    ("mode", "decision", "if_it_passes", "if_it_falls_short"),
    [
        ("auto", "rules", OPENED, []),
        ("auto", "always", OPENED, OPENED),
        ("auto", "watch", [], []),
        ("auto", "never", [], []),
        ("oversight", "rules", PROPOSED, []),
        ("oversight", "always", PROPOSED, PROPOSED),
        ("oversight", "watch", [], []),
        ("oversight", "never", [], []),
        ("manual", "rules", [], []),
        ("manual", "always", [], []),
        ("manual", "watch", [], []),
        ("manual", "never", [], []),
    ],
)
def test_what_is_not_held_opens_by_mode_and_decision_basis(
    bench, mode, decision, if_it_passes, if_it_falls_short
):
    hiring.adjust(bench.admin, bench.agent, mode=mode)
    bench.rule(decision=decision, min_profit=5)
    bench.race("rich", bid="0.55")
    assert queued(bench.cycle()) == if_it_passes
    bench.race("thin", bid="0.51")
    assert queued(bench.cycle()) == if_it_falls_short


@pytest.mark.parametrize(
    ("mode", "decision", "at_a_fair_price", "when_worth_more_sold"),
    [
        ("auto", "rules", [], CLOSED),
        ("auto", "always", [], CLOSED),
        ("auto", "watch", [], []),
        ("auto", "never", CLOSED, []),
        ("oversight", "rules", [], CLOSE_PROPOSED),
        ("oversight", "always", [], CLOSE_PROPOSED),
        ("oversight", "watch", [], []),
        ("oversight", "never", CLOSE_PROPOSED, []),
        ("manual", "rules", [], []),
        ("manual", "always", [], []),
        ("manual", "watch", [], []),
        ("manual", "never", [], []),
    ],
)
def test_what_is_held_closes_by_mode_and_decision_basis(
    bench, mode, decision, at_a_fair_price, when_worth_more_sold
):
    bench.hold()
    hiring.adjust(bench.admin, bench.agent, mode=mode)
    bench.rule(decision=decision)
    assert queued(bench.cycle()) == at_a_fair_price
    bench.price("race-a", "0.38", "0.40")
    assert queued(bench.cycle()) == when_worth_more_sold
    assert bench.audit() == []


@pytest.mark.parametrize(
    ("mode", "status"), [("auto", "filled"), ("oversight", "pending"), ("manual", "pending")]
)
def test_a_person_can_queue_in_any_mode_and_the_executor_runs(bench, mode, status):
    hiring.adjust(bench.admin, bench.agent, mode=mode)
    bench.rule(min_profit=50)
    bench.race()
    bench.cycle()
    markets = addresses.markets_at(bench.stored, ["https://polymarket.com/event/race?tid=1"])
    trade = manual_trades.open_markets(bench.admin, bench.agent, markets)
    bench.work()
    trade.refresh_from_db()
    assert (trade.status, trade.source) == (status, "person")
    assert (trade if status == "filled" else bench.approve(trade)).status == "filled"


def test_auto_waits_for_a_person_above_the_approval_amount(bench):
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.rule(approval_amount=100)
    bench.race("small")
    bench.race("large", size=200)
    assert {t.title: t.status for t in bench.cycle()} == {"Event small": "filled", "Event large": "pending"}


def test_auto_waits_for_a_person_when_a_cancellation_would_lose(bench):
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.list("spread", "0.60", "0.62")
    bench.list("winner", "0.48", "0.50")
    bench.watch()
    outcomes, cancelled = (Outcome("spread"), Outcome("winner")), (Decimal("0.5"), Decimal(0))
    relation = Relation(Kind.IMPLIES, outcomes, reason="To cover is to win.", if_cancelled=cancelled)
    confirmation.confirm(bench.admin, bench.stored, relation)
    [trade] = bench.cycle()
    assert (trade.status, trade.status_reason) == ("pending", "It loses money if the event is cancelled.")


def test_auto_waits_for_a_person_before_realising_a_loss(bench):
    bench.hold()
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.rule(decision="never")
    bench.price("race-a", "0.30", "0.70")
    [trade] = bench.cycle()
    assert (trade.status, trade.status_reason) == ("pending", "It realises a loss of $11.00.")


def test_a_large_trade_needs_two_different_people(bench):
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.rule(two_person_amount=50)
    bench.race()
    [trade] = bench.cycle()
    assert bench.approve(trade).status == "pending"
    with pytest.raises(Refused, match="second person"):
        decisions.approve(bench.admin, trade)
    assert bench.approve(trade, bench.person("colleague")).status == "filled"
