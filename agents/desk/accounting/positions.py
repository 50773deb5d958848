"""Keeping positions' worth up to date, and ending them."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_FLOOR, Decimal

from django.db.models import Prefetch, QuerySet

from agents.arbitrage.verifier import worst_payout
from agents.desk import clock, events, locks, venues
from agents.desk.accounting import ledger
from agents.desk.policy import pauses
from agents.desk.trading import sales, statuses
from agents.desk.watching import catalogue
from agents.markets.book import Book
from agents.markets.market import Market, Outcome
from agents.models import Agent, Holding, Position, StoredMarket, TradeStatus
from agents.money import MILLIONTH, ZERO, dollars


def held(agent: Agent) -> QuerySet[Holding]:
    """Every holding with shares in it, the leftovers of closed positions too."""
    return Holding.objects.filter(position__agent=agent, shares__gt=0).select_related("market")


def open_positions(agent: Agent) -> QuerySet[Position]:
    return agent.positions.filter(closed_at=None).prefetch_related(Prefetch("holdings", held(agent)))


def markets_held(agent: Agent) -> dict[str, Market]:
    return sales.markets_of(held(agent))


def refresh_markets(agent: Agent) -> None:
    """Ask the feed how the held markets stand, because settled ones leave its catalogue."""
    if unsettled := [market for market in markets_held(agent).values() if market.payouts is None]:
        catalogue.store(agent.feed, venues.feed_of(agent.feed).refresh(unsettled))
    _expire_overtaken(agent)


def _expire_overtaken(agent: Agent) -> None:
    """A proposal to trade a settled market can never go, and would hold up its redemption."""
    for trade in agent.trades.filter(status=TradeStatus.PENDING, markets__settled=True).distinct():
        legs = trade.basket.legs if trade.is_opening else trade.sale_legs
        if trade.markets.filter(settled=True, venue_id__in=[leg.market for leg in legs]).exists():
            with locks.trade(trade) as locked:
                if locked.status == TradeStatus.PENDING:
                    statuses.move(locked, TradeStatus.EXPIRED, "One of its markets has resolved.")


def resolved(agent: Agent, position: Position | None = None) -> set[str]:
    holdings = held(agent).filter(market__settled=True)
    return set(
        (holdings.filter(position=position) if position else holdings).values_list(
            "market__venue_id", flat=True
        )
    )


def revalue(positions: Iterable[Position], books: Mapping[str, Book]) -> None:
    for position in positions:
        sale = sales.price_or_none(position.holdings.all(), books)
        # A trade may have changed the position since it was read. Its next sync will value it.
        unchanged = Position.objects.filter(pk=position.pk, invested=position.invested, closed_at=None)
        unchanged.update(sale_value=sale.proceeds if sale else None, valued_at=clock.now())


def shares_of(position: Position | None) -> dict[Outcome, Decimal]:
    return {holding.outcome: holding.shares for holding in sales.holdings_of(position)} if position else {}


def conclude(position: Position, *, at_least: Decimal = ZERO, traded: bool = True) -> None:
    """Take stock after a trade or a redemption. Call it under the account's lock.

    `at_least` is what the remaining shares are known to pay, given the legs that have resolved.
    """
    holdings = sales.holdings_of(position)
    over = all(map(sales.is_dust, holdings)) if traded else not holdings
    ledger.realise(position, final=over or position.closed_at is not None)
    if position.closed_at:
        return
    if over:
        _close(position)
        return
    proved = worst_payout({holding.outcome: holding.shares for holding in holdings}, position.relations)
    locks.update(position, guaranteed=max(proved, at_least).quantize(MILLIONTH, ROUND_FLOOR), sale_value=None)


def pause_after_loss(position: Position, loss: Decimal) -> None:
    reason = f"Position {position.pk} lost {dollars(loss)} here. A person must clear its markets."
    pauses.pause(position.agent, StoredMarket.objects.filter(holdings__position=position), reason, None)


def _close(position: Position) -> None:
    locks.update(position, closed_at=clock.now(), guaranteed=ZERO, sale_value=None, warning="")
    lost = position.realised < 0
    message = (
        f"{position.title} ended with a {'loss' if lost else 'profit'} of {dollars(abs(position.realised))}."
    )
    events.record(
        position.agent, "position.closed", message, level=events.Level.WARNING if lost else events.Level.INFO
    )
    if lost:
        pause_after_loss(position, -position.realised)
