"""What people decide of waiting trades."""

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.execution import queue, statuses
from agents.models import Approval, Trade, TradeStatus
from agents.models.trades import WAITING
from agents.platform import clock, events, locks
from agents.risk.rulebook import Rulebook


def approve(actor: User, trade: Trade, *, version: int | None = None) -> Trade:
    """Say yes to the terms of `version`, by default those of the `trade` that is passed in."""
    permissions.require(actor, Role.APPROVER, "approve a trade", trade.agent)
    seen = trade.version if version is None else version
    expire_if_due(trade)
    with locks.trade(trade) as trade:
        require_pending(trade, seen)
        rules = Rulebook(trade.agent)
        queue.require_second_person_if_due(trade, rules)
        # Where one is enough, a trade that is still pending has none.
        if actor.pk in (
            agreed := permissions.valid_approvals(trade) if trade.approvals_needed > 1 else set()
        ):
            raise Refused(f"{actor} has already approved {trade}. It needs a second person.")
        Approval.objects.create(trade=trade, user=actor, version=seen, created_at=clock.now())
        if len(agreed) + 1 >= trade.approvals_needed:
            return queue.grant(trade, actor, rules)
        if trade.is_opening:
            queue.check_opening(trade, rules)
        locks.update(trade, status_reason=f"{actor} has approved it. It needs a second person.")
        events.record(trade.agent, "trade.seconding", statuses.describe(trade), trade=trade, actor=actor)
    return trade


def reject(actor: User, trade: Trade, reason: str = "") -> Trade:
    permissions.require_role(actor, Role.APPROVER, "reject a trade", trade.agent)
    with locks.trade(trade) as trade:
        require_pending(trade, trade.version)
        decided = {"decided_by": actor, "decided_at": clock.now()}
        statuses.move(trade, TradeStatus.REJECTED, reason, actor=actor, **decided)
    return trade


def cancel(actor: User, trade: Trade, reason: str = "") -> Trade:
    """Withdraw a trade that has not started. Unlike a rejection, this brings no cool-down."""
    permissions.require_role(actor, Role.APPROVER, "cancel a trade", trade.agent)
    with locks.trade(trade) as trade:
        statuses.move(trade, TradeStatus.CANCELED, reason, actor=actor)
    return trade


def execute(actor: User, trade: Trade) -> Trade:
    """Hand an approved or unfinished trade to the executor now, without waiting for the sweep."""
    permissions.require(actor, Role.APPROVER, "execute a trade", trade.agent)
    with locks.trade(trade) as trade:
        if trade.is_finished or trade.status == TradeStatus.PENDING:
            raise Refused(f"{statuses.describe(trade)} Only an approved trade can be executed.")
        statuses.wake(trade)
    return trade


def expire_if_due(trade: Trade) -> Trade:
    if trade.expires_at is None or trade.expires_at > clock.now():
        return trade
    with locks.trade(trade) as trade:
        if trade.status in WAITING:
            late = "Nobody approved it" if trade.status == TradeStatus.PENDING else "No worker reached it"
            statuses.move(trade, TradeStatus.EXPIRED, f"{late} in time.")
    return trade


def require_pending(trade: Trade, version: int) -> None:
    if trade.status != TradeStatus.PENDING:
        raise Refused(f"{trade} is no longer pending: {statuses.describe(trade)}")
    if trade.version != version:
        raise Refused(f"The terms of {trade} have changed since you saw them. Look at it again.")
