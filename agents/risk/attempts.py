"""Notes each trade that an agent has tried. The guard judges it later, away from the orders worker."""

from agents.models import AgentGuard, Attempt, Trade, TradeStatus
from agents.platform import dispatch


def note(trade: Trade, before: str) -> None:
    """Record a finished trade for the loop guard to judge. Call it under the account's lock."""
    # From pending, an expiry is a proposal that nobody answered. From approved, it failed its re-pricing.
    tried = before != TradeStatus.PENDING and trade.status != TradeStatus.CANCELED and not _too_late(trade)
    # Redemptions have a cap on retries of their own, and a pause would only keep their cash away.
    if tried and trade.source == Trade.Source.AGENT and trade.kind != Trade.Kind.REDEEM:
        guard, _ = AgentGuard.objects.get_or_create(agent=trade.agent)
        Attempt.objects.create(guard=guard, trade=trade)
        dispatch.after_commit("guard_agent", agent_id=trade.agent_id)


def _too_late(trade: Trade) -> bool:
    """Whether a person approved it after its opportunity had closed, which is no sign of a loop."""
    closed_at = trade.opportunity.closed_at if trade.opportunity else None
    was_gone = closed_at is not None and trade.decided_at is not None and closed_at <= trade.decided_at
    return trade.status == TradeStatus.EXPIRED and trade.decided_by_id is not None and was_gone


def wake_unjudged() -> None:
    for agent_id in Attempt.objects.filter(action="").values_list("guard__agent", flat=True).distinct():
        dispatch.after_commit("guard_agent", agent_id=agent_id)
