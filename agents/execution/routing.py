"""Which trades must wait for a person, and why."""

from collections.abc import Iterator
from decimal import Decimal

from agents import messages
from agents.execution import trade_terms
from agents.marketdata import verification
from agents.messages.trades import Waits
from agents.models import Agent, Trade
from agents.risk import reviews
from agents.risk.rulebook import RuleValues


def why_approval_needed(trade: Trade, values: RuleValues) -> str:
    """Why the trade needs a person's approval, or nothing if the agent may approve it."""
    concerns = (
        _concerns_with_opening(trade, values) if trade.is_opening else _concerns_with_sale(trade, values)
    )
    concern = messages.join(*concerns)
    if trade_terms.approvals_needed(values, trade.amount) > 1:
        return messages.join(concern, Waits.TWO_PEOPLE())
    if concern:
        return concern
    if trade.agent.mode != Agent.Mode.AUTO:
        return Waits.MODE(mode=trade.agent.mode)
    if values.approval_amount is not None and trade.amount > values.approval_amount:
        return Waits.ABOVE_APPROVAL_AMOUNT(approval_amount=values.approval_amount)
    return ""


def why_return_too_high(top_return: Decimal, values: RuleValues) -> str:
    if top_return * 100 <= values.max_auto_return:
        return ""
    return Waits.RETURN_TOO_HIGH(top_return=top_return, ceiling=values.max_auto_return)


def _concerns_with_opening(trade: Trade, values: RuleValues) -> Iterator[str]:
    yield verification.why_unverified(trade.agent.feed, trade.basket.relations)
    yield why_return_too_high(trade.top_return, values)
    if trade.basket.loses_if_cancelled:
        yield Waits.LOSES_IF_CANCELLED()
    yield reviews.why_a_person(trade)


def _concerns_with_sale(trade: Trade, values: RuleValues) -> Iterator[str]:
    if not trade.sale or not trade.position:
        return
    if (loss := trade.position.invested * trade.part - trade.amount) > 0:
        yield Waits.REALISES_LOSS(loss=loss)
    if trade.leg_risk and trade.leg_risk > values.repair_allowance:
        yield Waits.THIN_BOOKS(leg_risk=trade.leg_risk, repair_allowance=values.repair_allowance)
