"""Which trades must wait for a person, and why."""

from collections.abc import Iterator
from decimal import Decimal

from agents import messages
from agents.execution import trade_terms
from agents.marketdata import verification
from agents.models import Agent, Trade
from agents.money import dollars, plain
from agents.risk import reviews
from agents.risk.rulebook import RuleValues


def why_a_person(trade: Trade, terms: RuleValues) -> str:
    """Nothing, where the agent may trade it by itself."""
    doubts = _doubts_of_opening(trade, terms) if trade.is_opening else _doubts_of_sale(trade, terms)
    doubt = messages.join(*doubts)
    if trade_terms.approvals_needed(terms, trade.amount) > 1:
        return messages.join(doubt, "At this size, two people must approve it.")
    if doubt:
        return doubt
    if trade.agent.mode != Agent.Mode.AUTO:
        return f"In {trade.agent.mode} mode, every trade waits for a person."
    if terms.approval_amount is not None and trade.amount > terms.approval_amount:
        return f"It is above the approval amount of {dollars(terms.approval_amount)}."
    return ""


def too_good(top_return: Decimal, terms: RuleValues) -> str:
    if top_return * 100 <= terms.max_auto_return:
        return ""
    return (
        f"At the best prices it returns {top_return:.1%}, above the ceiling of "
        f"{plain(terms.max_auto_return)}%. The usual cause is a wrong relation: "
        "read the markets' rules before you approve it."
    )


def _doubts_of_opening(trade: Trade, terms: RuleValues) -> Iterator[str]:
    yield verification.why_unverified(trade.agent.feed, trade.basket.relations)
    yield too_good(trade.top_return, terms)
    if trade.basket.loses_if_cancelled:
        yield "It loses money if the event is cancelled."
    yield reviews.why_a_person(trade)


def _doubts_of_sale(trade: Trade, terms: RuleValues) -> Iterator[str]:
    if not trade.sale or not trade.position:
        return
    if (loss := trade.position.invested * trade.part - trade.amount) > 0:
        yield f"It realises a loss of {dollars(loss)}."
    if trade.leg_risk and trade.leg_risk > terms.repair_allowance:
        yield (
            f"The books are thin: a failed leg could lose {dollars(trade.leg_risk)}, "
            f"which is above the repair allowance of {dollars(terms.repair_allowance)}."
        )
