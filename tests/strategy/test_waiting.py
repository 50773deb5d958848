"""Changes to trust, rules and markets reach the trades that are waiting."""

from decimal import Decimal

import pytest

from agents.errors import Refused
from agents.execution import decisions
from agents.marketdata import confirmation, trust
from agents.markets.market import Outcome, Resolution
from agents.relations.relation import Kind, Relation
from agents.risk import rule_files, rules
from agents.strategy import manual_trades, rule_preview


@pytest.fixture
def card(bench):
    bench.race()
    [trade] = bench.cycle()
    return trade


def set_rule(bench, scope="", target="", **values):
    return rules.set_values(bench.admin, rules.locate(bench.admin, scope, target), values)


def status_of(bench, trade):
    """With no time passing, and so no cycle."""
    bench.work()
    trade.refresh_from_db()
    return trade.status


def test_distrust_withdraws_a_card_and_flags_a_position_at_once(bench):
    position = bench.hold()
    bench.race(bid="0.54")
    bench.race("other")
    [card, spared] = sorted(bench.cycle(), key=lambda trade: trade.title, reverse=True)
    trust.distrust(bench.admin, bench.stored.relations.get(markets__venue_id="race-a"))
    assert (status_of(bench, card), status_of(bench, spared)) == ("canceled", "pending")
    assert "no longer trusted" in card.status_reason
    position.refresh_from_db()
    assert position.proof_lost_at
    assert not bench.agent.pauses.exists()


def test_a_changed_rules_text_withdraws_a_card(bench):
    bench.list("nominated", "0.28", "0.30")
    bench.list("elected", "0.40", "0.42")
    bench.watch()
    relation = Relation(Kind.IMPLIES, (Outcome("elected"), Outcome("nominated")), reason="Only a nominee.")
    confirmation.confirm(bench.admin, bench.stored, relation)
    [card] = bench.cycle()
    bench.change("elected", rules="A write-in counts.")
    bench.watch()
    assert status_of(bench, card) == "canceled"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"decision": "never"}, "says never"),
        ({"decision": "watch"}, "says watch"),
        ({"min_profit": Decimal(50)}, "the rule asks for $50.00"),
        ({"max_trade": Decimal(1)}, "the limit of $1.00 a trade"),
    ],
)
def test_a_rule_that_forbids_a_card_withdraws_it(bench, card, values, words):
    set_rule(bench, "event", "race", **values)
    assert (status_of(bench, card), words in card.status_reason) == ("canceled", True)


def test_a_lowered_limit_prices_a_card_again_and_its_old_terms_cannot_be_approved(bench, card):
    rule_files.import_rules(bench.admin, b"scope,max_trade\nglobal,45\n", dry_run=False)
    assert (status_of(bench, card), card.version, 40 < card.max_cost <= 45) == ("pending", 2, True)
    with pytest.raises(Refused, match="have changed"):
        decisions.approve(bench.admin, card, version=1)
    assert bench.approve(card).status == "filled"


def test_a_lowered_repair_allowance_reaches_a_card(bench, card):
    set_rule(bench, repair_allowance=Decimal(10))
    assert (status_of(bench, card), card.repair_allowance) == ("pending", 10)


def test_a_card_that_still_fits_keeps_its_terms(bench, card):
    set_rule(bench, max_trade=Decimal(500), min_profit=Decimal("0.05"), cool_down_minutes=60)
    assert (status_of(bench, card), card.version) == ("pending", 1)


def test_a_persons_card_heeds_only_a_never_that_names_its_markets(bench, card):
    decisions.cancel(bench.admin, card)
    own = manual_trades.open_markets(bench.admin, bench.agent, ["race-a", "race-b"])
    set_rule(bench, decision="never")
    assert status_of(bench, own) == "pending"
    set_rule(bench, "market", "race-a", decision="never")
    assert status_of(bench, own) == "canceled"


def test_the_sweep_makes_up_for_a_lost_message(bench, card):
    set_rule(bench, decision="never")
    bench.queued.clear()
    bench.wait(seconds=1)
    assert status_of(bench, card) == "canceled"


def test_a_cycle_prices_again_a_card_that_had_no_prices_when_its_limit_fell(bench, card):
    bench.feed.down = True
    set_rule(bench, max_trade=Decimal(45))
    assert (status_of(bench, card), card.version) == ("pending", 1)
    bench.feed.down = False
    bench.cycle()
    assert (status_of(bench, card), card.max_cost <= 45) == ("pending", True)


@pytest.mark.parametrize("is_approved", [False, True])
def test_a_close_that_a_never_caused_goes_with_it(bench, is_approved):
    position = bench.hold()
    never = set_rule(bench, "event", "race", decision="never")
    [close] = bench.cycle()
    assert close.cause == "never"
    if is_approved:
        decisions.approve(bench.admin, close)
    rules.delete(bench.admin, never)
    assert status_of(bench, close) == ("expired" if is_approved else "canceled")
    assert (close.status_reason, close.orders.count()) == ("Its rule no longer says never.", 0)

    own = manual_trades.close(bench.admin, position)
    set_rule(bench, max_trade=Decimal(500))
    assert status_of(bench, own) == "pending"


def test_a_card_goes_as_soon_as_its_market_leaves_the_catalogue_resolved(bench, card):
    bench.resolve("race-a", 1)
    bench.watch()
    assert (status_of(bench, card), card.status_reason) == ("expired", "One of its markets has resolved.")


def test_a_card_goes_once_a_result_is_proposed(bench, card):
    bench.change("race-a", resolution=Resolution.PROPOSED)
    bench.watch()
    assert status_of(bench, card) == "expired"


def test_a_roll_goes_when_a_market_resolves_and_is_not_proposed_again(bench):
    bench.hold()
    set_rule(bench, position_days=1)
    bench.wait(days=2)
    bench.cycle()
    roll = bench.agent.trades.get(kind="roll")
    assert (roll.status, roll.cause) == ("pending", "lifetime")
    bench.resolve("race-a", 0)
    assert "roll" not in [trade.kind for trade in bench.cycle()]
    assert status_of(bench, roll) == "expired"


def test_the_preview_of_a_never_shows_the_close_that_saving_it_then_queues(bench):
    position = bench.hold()
    bench.hold("other")
    bench.watch()
    never = rules.locate(bench.admin, "market", "race-a")
    never.decision = "never"
    [effect] = rule_preview.effects(bench.admin, [never])
    assert (effect.opportunity, effect.before) == ("Event race (held)", "Kept.")
    assert effect.after == "A close is queued: $98.00, for a profit of $8.00. Its rule now says never."
    rules.save(bench.admin, never)
    [close] = bench.cycle()
    assert (close.position, close.amount) == (position, 98)
