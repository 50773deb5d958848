"""Markets that an agent leaves alone. Groups merge and split, so these attach to markets."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from django.contrib.auth.models import User
from django.db.models import F

from agents.access import permissions
from agents.access.permissions import Role
from agents.messages.risk import Paused
from agents.models import Agent, Pause, Position, StoredMarket, Trade
from agents.models.trades import UNFINISHED
from agents.platform import clock, events, locks


def pause(
    agent: Agent,
    markets: Iterable[StoredMarket],
    reason: str,
    ends_at: datetime | None,
    purpose: Trade.Purpose = Trade.Purpose.BUY,
) -> None:
    agent.pauses.filter(ends_at__lte=clock.now()).delete()
    Pause.objects.bulk_create(
        Pause(agent=agent, market=market, reason=reason, ends_at=ends_at, purpose=purpose)
        for market in markets
    )


def clear(actor: User, agent: Agent, market_ids: Iterable[str] | None = None) -> int:
    """Let the agent back into these markets, or into all. Returns how many were paused."""
    permissions.require(actor, Role.APPROVER, "clear a pause", agent)
    with locks.account(agent):
        paused = agent.pauses.in_force(clock.now())
        if market_ids is not None:
            paused = paused.filter(market__venue_id__in=list(market_ids))
        count = paused.values("market").distinct().count()
        paused.delete()
        if count:
            events.record(agent, "rule.cleared", Paused.CLEARED(actor=actor, count=count), actor=actor)
    return count


def cooling_down(agent: Agent, purpose: Trade.Purpose) -> dict[str, str]:
    """The markets where a trade with this purpose was lately rejected, or failed."""
    paused = agent.pauses.in_force(clock.now()).filter(purpose=purpose).exclude(ends_at=None)
    return dict(paused.values_list("market__venue_id", "reason"))


def against_opening(agent: Agent, *, by_person: bool) -> dict[str, str]:
    """Return why each paused market may not be opened. Only a pause after a loss binds a person."""
    paused = agent.pauses.filter(ends_at=None) if by_person else agent.pauses.in_force(clock.now())
    # A loss sorts last, so its reason replaces that of a cool-down.
    return dict(paused.order_by(F("ends_at").asc(nulls_last=True)).values_list("market__venue_id", "reason"))


def busy(agent: Agent) -> dict[str, str]:
    """The markets that a waiting or executing trade holds."""
    rows = Trade.markets.through.objects.filter(trade__agent=agent, trade__status__in=UNFINISHED)
    return {
        market: Paused.BUSY(trade=trade)
        for market, trade in rows.values_list("storedmarket__venue_id", "trade_id")
    }


def after_loss(position: Position, loss: Decimal) -> None:
    reason = Paused.AFTER_LOSS(position=position.pk, loss=loss)
    pause(position.agent, StoredMarket.objects.filter(holdings__position=position), reason, None)


def after_closing(closed: Iterable[Position]) -> None:
    """Pause the markets of each of these positions that ended in a loss."""
    for position in closed:
        if position.realised < 0:
            after_loss(position, -position.realised)
