"""What a position is worth, and which trade its profit belongs to. No other module works these out.

A position's profit is what the ledger has realised on it, plus its worth, less the cost still in it. Every
change in that profit is added to one trade's actual profit, so the trades always add up to the positions.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import ROUND_FLOOR, Decimal

from agents.arbitrage.pricing import price_sale
from agents.arbitrage.verifier import worst_payout
from agents.markets.book import Book
from agents.models import Agent, Holding, Position, Trade, TradeStatus
from agents.models.trades import UNDER_WAY
from agents.money import MILLIONTH, ZERO, total
from agents.platform import clock, locks
from agents.portfolio import sales


def revalue(positions: Iterable[Position], books: Mapping[str, Book]) -> None:
    """Note what one agent's positions would sell for. They must come with their holdings prefetched."""
    if not (stale := list(positions)):
        return
    sale_values = {position.pk: sales.price_or_none(position.holdings.all(), books) for position in stale}
    repriced = {position.pk: list(_repriced(position.holdings.all(), books)) for position in stale}
    with locks.account(stale[0].agent):
        fresh = Position.objects.open().in_bulk(sale_values)
        for read in stale:
            position, sale = fresh.get(read.pk), sale_values[read.pk]
            # A trade may have changed the position since it was read. Its next sync will value it.
            if position is None or (position.invested, position.profit) != (read.invested, read.profit):
                continue
            Holding.objects.bulk_update(repriced[read.pk], ["sale_value"])
            locks.update(position, sale_value=sale.likely_proceeds if sale else None, valued_at=clock.now())
            restate(position)


def restate(position: Position, cause: Trade | None = None) -> None:
    """Work out the position's profit again, and add the change to the trade that caused it.

    A change that no trade caused, such as a new price or a lost proof, revalues the opening. Call it under
    the account's lock.
    """
    stuck = None if cause else trade_under_way(position)
    if stuck and stuck.status == TradeStatus.EXECUTING:
        return  # Its holdings are changing, and the trade restates it when it ends.
    profit = position.realised + _worth(position, half_traded=bool(stuck)) - position.invested
    change = profit - position.profit
    if change:
        locks.update(position, profit=profit)
    if cause and cause.kind != Trade.Kind.REDEEM:
        _credit(cause, change, is_revaluation=False)
    elif change:
        trade = cause or stuck or position.trades.get(kind=Trade.Kind.OPEN)
        _credit(trade, change, is_revaluation=not stuck)


def trade_under_way(position: Position) -> Trade | None:
    """The trade whose orders have started and not ended, if there is one."""
    return position.trades.filter(status__in=UNDER_WAY).exclude(kind=Trade.Kind.REDEEM).first()


def redeemable(agent: Agent) -> Decimal:
    """The part of the positions' value that is in resolved markets."""
    resolved = Holding.objects.held_by(agent).filter(market__settled=True)
    payouts: defaultdict[Position, Decimal] = defaultdict(Decimal)
    for holding in resolved.select_related("market", "position"):
        payouts[holding.position] += _payout(holding) or ZERO
    return total(min(payout, position.value) for position, payout in payouts.items())


def _payout(holding: Holding) -> Decimal | None:
    """What redeeming it pays. None until its market has resolved."""
    if payouts := holding.market.market.payouts:
        return (holding.shares * payouts[holding.outcome.side.slot]).quantize(MILLIONTH, ROUND_FLOOR)
    return None


def _worth(position: Position, *, half_traded: bool) -> Decimal:
    """Its guaranteed payout while its profit is sure, and otherwise what it would sell for."""
    holdings = [] if position.closed_at else sales.holdings_of(position)
    payouts = [_payout(holding) for holding in holdings]
    resolved = total(filter(None, payouts))
    unresolved = [holding for holding, payout in zip(holdings, payouts, strict=True) if payout is None]
    if not unresolved:
        return resolved
    least = _least_payout(holdings, position) if half_traded else position.guaranteed
    if position.is_sure and not half_traded:
        return max(least, resolved)
    return max(least, resolved + total(holding.sale_value for holding in unresolved))


def _least_payout(holdings: Sequence[Holding], position: Position) -> Decimal:
    shares = {holding.outcome: holding.shares for holding in holdings}
    return worst_payout(shares, position.relations).quantize(MILLIONTH, ROUND_FLOOR)


def _repriced(holdings: Iterable[Holding], books: Mapping[str, Book]) -> Iterator[Holding]:
    """Those whose `sale_value` these books change, with the new one set."""
    for holding in holdings:
        market = holding.market.market
        book = books.get(market.id) if market.tradable and not sales.is_dust(holding) else None
        leg = price_sale(market, book, holding.outcome.side, holding.shares) if book else None
        if (value := sales.Sale((leg,)).proceeds if leg else ZERO) != holding.sale_value:
            holding.sale_value = value
            yield holding


def _credit(trade: Trade, amount: Decimal, *, is_revaluation: bool) -> None:
    trade.refresh_from_db(fields=["actual_profit", "revaluation"])
    locks.update(
        trade,
        actual_profit=(trade.actual_profit or ZERO) + amount,
        revaluation=trade.revaluation + (amount if is_revaluation else ZERO),
    )
