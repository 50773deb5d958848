"""A person's decisions on a waiting trade: approve, reject, cancel or execute."""

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.execution import granting, statuses, transitions
from agents.messages.trades import Undecidable, Waits, Withdrawn
from agents.models import Approval, Trade, TradeStatus
from agents.platform import clock, events, locks
from agents.risk.rulebook import Rulebook


def approve(actor: User, trade: Trade, *, version: int | None = None) -> Trade:
    """Approve the terms of `version`, by default those of the `trade` that is passed in."""
    permissions.require(actor, Role.APPROVER, "approve a trade", trade.agent)
    seen = trade.version if version is None else version
    expire_if_due(trade)
    with locks.trade(trade) as trade:
        require_pending(trade, seen)
        rules = Rulebook(trade.agent)
        granting.update_approvals_needed(trade, rules)
        # Where one approval is enough, a trade that is still pending has none.
        approvers = permissions.valid_approvals(trade) if trade.approvals_needed > 1 else set()
        if actor.pk in approvers:
            raise Refused(Undecidable.ALREADY_APPROVED(actor=actor, trade=trade))
        Approval.objects.create(trade=trade, user=actor, version=seen, created_at=clock.now())
        if len(approvers) + 1 >= trade.approvals_needed:
            granting.grant(trade, actor, rules)
        else:
            _await_second_approval(trade, actor, rules)
    return trade


def _await_second_approval(trade: Trade, actor: User, rules: Rulebook) -> None:
    if trade.is_opening:
        granting.check_opening(trade, rules)
    locks.update(trade, status_reason=Waits.SECOND_APPROVAL(actor=actor))
    events.record(trade.agent, "trade.seconding", statuses.describe(trade), trade=trade, actor=actor)


def reject(actor: User, trade: Trade, reason: str = "") -> Trade:
    permissions.require_role(actor, Role.APPROVER, "reject a trade", trade.agent)
    with locks.trade(trade) as trade:
        require_pending(trade, trade.version)
        transitions.reject(trade, reason, actor)
    return trade


def cancel(actor: User, trade: Trade, reason: str = "") -> Trade:
    """Withdraw a trade that has not started. Unlike a rejection, this brings no cool-down."""
    permissions.require_role(actor, Role.APPROVER, "cancel a trade", trade.agent)
    with locks.trade(trade) as trade:
        transitions.cancel(trade, reason, actor=actor)
    return trade


def execute(actor: User, trade: Trade) -> Trade:
    """Hand an approved or unfinished trade to the executor now, without waiting for the sweep."""
    permissions.require(actor, Role.APPROVER, "execute a trade", trade.agent)
    with locks.trade(trade) as trade:
        if trade.is_finished or trade.status == TradeStatus.PENDING:
            raise Refused(Undecidable.NOT_APPROVED(state=statuses.describe(trade)))
        statuses.wake(trade)
    return trade


def expire_if_due(trade: Trade) -> Trade:
    if trade.expires_at is None or trade.expires_at > clock.now():
        return trade
    with locks.trade(trade) as trade:
        if trade.status == TradeStatus.PENDING:
            transitions.end(trade, TradeStatus.EXPIRED, Withdrawn.UNANSWERED())
        elif trade.status == TradeStatus.APPROVED:
            transitions.end(trade, TradeStatus.EXPIRED, Withdrawn.NO_WORKER())
    return trade


def require_pending(trade: Trade, version: int) -> None:
    if trade.status != TradeStatus.PENDING:
        raise Refused(Undecidable.NOT_PENDING(trade=trade, state=statuses.describe(trade)))
    if trade.version != version:
        raise Refused(Undecidable.TERMS_CHANGED(trade=trade))
