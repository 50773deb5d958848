"""What people decide of waiting trades."""

from decimal import Decimal

from django.contrib.auth.models import User

from agents.desk import access, clock, events, locks, venues
from agents.desk.access import Role
from agents.desk.errors import Refused
from agents.desk.policy.rulebook import Rulebook
from agents.desk.reviewing import reviews
from agents.desk.trading import queue, quotes, routing, statuses, trade_terms
from agents.desk.watching import catalogue, relations
from agents.models import Approval, Trade, TradeStatus
from agents.models.trades import WAITING
from agents.money import at_least, dollars


def approve(actor: User, trade: Trade, *, version: int | None = None) -> Trade:
    """Say yes to the terms of `version`, by default those of the `trade` that is passed in."""
    access.require(actor, Role.APPROVER, "approve a trade", trade.agent)
    seen = trade.version if version is None else version
    expire_if_due(trade)
    with locks.trade(trade) as trade:
        _require_pending(trade, seen)
        rules = Rulebook(trade.agent)
        queue.require_second_person_if_due(trade, rules)
        # Where one is enough, a trade that is still pending has none.
        if actor.pk in (agreed := access.standing_approvals(trade) if trade.approvals_needed > 1 else set()):
            raise Refused(f"{actor} has already approved {trade}. It needs a second person.")
        Approval.objects.create(trade=trade, user=actor, version=seen, created_at=clock.now())
        if len(agreed) + 1 >= trade.approvals_needed:
            return queue.grant(trade, actor, rules)
        if trade.is_opening:
            queue.check_opening(trade, rules)
        locks.update(trade, status_reason=f"{actor} has approved it. It needs a second person.")
        events.record(trade.agent, "trade.seconding", statuses.describe(trade), trade=trade, actor=actor)
    return trade


def resize(actor: User, trade: Trade, max_cost: Decimal) -> Trade:
    """Solve a pending opening again at a smaller size. Earlier approvals no longer count."""
    access.require(actor, Role.APPROVER, "resize a trade", trade.agent)
    seen = trade.version
    expire_if_due(trade)
    trade.refresh_from_db()
    _require_pending(trade, seen)
    if not trade.is_opening:
        raise Refused("Only an opening can be made smaller.")
    if not max_cost.is_finite() or not 0 < max_cost < trade.max_cost:
        raise Refused(f"A smaller size must be above zero and below {dollars(trade.max_cost)}.")
    return reprice(trade, max_cost, actor)


def reprice(trade: Trade, max_cost: Decimal, actor: User | None = None) -> Trade:
    """Give a pending opening new terms, for the actor or, with none, for rules that have changed."""
    seen, quote = trade.version, _quote_again(trade, max_cost)
    heard = reviews.before_opening(trade.agent.feed, quote.basket.relations, may_wait=True)
    with locks.trade(trade) as trade:
        _require_pending(trade, seen)
        trade.reviews.set(heard)
        trade.markets.set(catalogue.rows(trade.agent.feed, quote.basket.markets).values())
        locks.update(trade, version=seen + 1, **trade_terms.of_opening(quote))
        why = "" if actor else "Its rules have changed, so it was priced again."
        locks.update(trade, status_reason=f"{why} {routing.why_a_person(trade, quote.terms)}".strip())
        terms = f"{dollars(trade.max_cost)}, for a sure {at_least(trade.expected_profit)}"
        message = f"{actor or 'A change of rules'} cut {trade} to {terms}."
        events.record(trade.agent, "trade.resized", message, trade=trade, actor=actor)
    return trade


def reject(actor: User, trade: Trade, reason: str = "") -> Trade:
    access.require_role(actor, Role.APPROVER, "reject a trade", trade.agent)
    with locks.trade(trade) as trade:
        _require_pending(trade, trade.version)
        decided = {"decided_by": actor, "decided_at": clock.now()}
        statuses.move(trade, TradeStatus.REJECTED, reason, actor=actor, **decided)
    return trade


def cancel(actor: User, trade: Trade, reason: str = "") -> Trade:
    """Withdraw a trade that has not started. Unlike a rejection, this brings no cool-down."""
    access.require_role(actor, Role.APPROVER, "cancel a trade", trade.agent)
    with locks.trade(trade) as trade:
        statuses.move(trade, TradeStatus.CANCELED, reason, actor=actor)
    return trade


def execute(actor: User, trade: Trade) -> Trade:
    """Hand an approved or unfinished trade to the executor now, without waiting for the sweep."""
    access.require(actor, Role.APPROVER, "execute a trade", trade.agent)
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


def _require_pending(trade: Trade, version: int) -> None:
    if trade.status != TradeStatus.PENDING:
        raise Refused(f"{trade} is no longer pending: {statuses.describe(trade)}")
    if trade.version != version:
        raise Refused(f"The terms of {trade} have changed since you saw them. Look at it again.")


def _quote_again(trade: Trade, budget: Decimal) -> quotes.Quote:
    agent, legs = trade.agent, trade.basket.legs
    markets = catalogue.markets(agent.feed, trade.basket.markets)
    books = venues.fresh_books(agent, markets.values())
    quoter = quotes.Quoter(agent, by_person=trade.source == Trade.Source.PERSON)
    quoter.held_up = {key: why for key, why in quoter.held_up.items() if key not in markets}
    group = relations.group_around(agent.feed, markets)
    return quoter.quote(group, markets, books, budget, [leg.outcome for leg in legs])
