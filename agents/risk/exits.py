"""For which causes an agent's rules let it close or roll a position."""

from datetime import timedelta
from decimal import Decimal

from agents.messages.risk import ExitWithdrawn
from agents.models import Position, Trade
from agents.platform import clock
from agents.risk.rulebook import Decision, Rulebook, RuleValues

Cause = Trade.Cause


def causes(position: Position, values: RuleValues) -> set[Cause]:
    """Return the causes for which the rules allow a close or a roll now, whatever the prices."""
    if values.decision == Decision.WATCH:
        return set()
    if values.decision == Decision.NEVER:
        return {Cause.NEVER, Cause.GAIN}
    if position.proof_lost_at:
        return set()  # Whether to sell it or to trust the relation again is for a person to say.
    is_old = values.position_days and clock.now() - position.renewed_at >= timedelta(
        days=values.position_days
    )
    # A roll would hold up the redemption of a leg that has resolved.
    if is_old and not position.holdings.filter(shares__gt=0, market__settled=True).exists():
        return {Cause.GAIN, Cause.LIFETIME}
    return {Cause.GAIN}


def why_withdrawn(trade: Trade, rules: Rulebook) -> str:
    """Why a close or a roll may no longer go, or nothing."""
    values = rules.in_force((row.market for row in trade.markets.all()), held=True)
    # A close into thin books may be approved for more than the rule allows, so only a new rule counts.
    if min(trade.repair_allowance, Decimal(trade.rule_values["repair_allowance"])) > values.repair_allowance:
        return ExitWithdrawn.ALLOWANCE_LOWERED(allowance=values.repair_allowance)
    if not trade.cause or trade.position is None or trade.cause in causes(trade.position, values):
        return ""
    if trade.cause == Cause.NEVER:
        return ExitWithdrawn.NOT_NEVER()
    if trade.position.proof_lost_at:
        return ExitWithdrawn.PROOF_LOST()
    return ExitWithdrawn.NOT_CALLED_FOR(kind=trade.kind)
