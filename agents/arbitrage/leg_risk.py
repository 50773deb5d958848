"""What a basket can lose when its orders fill unevenly, and the sending order that makes it least."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, Decimal

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.signing import highest_fee, signed_buy, signed_sale
from agents.arbitrage.verifier import worst_payout
from agents.markets.book import Book
from agents.markets.market import Market
from agents.money import MILLIONTH, ZERO, total


def in_sending_order(
    legs: Iterable[Leg], markets: Mapping[str, Market], books: Mapping[str, Book], *, is_buy: bool
) -> tuple[tuple[Leg, ...], tuple[Decimal, ...]]:
    """The legs in the order that they go, and what undoing each would lose.

    A failure undoes the other legs, so the one that is cheapest to undo is the riskiest to leave for later.
    Of two that cost the same, the one that needs more of its depth, and so is likelier to fail, goes first.
    """

    def rank(leg: Leg) -> tuple[Decimal, Decimal, Decimal]:
        market, book = markets[leg.market], books[leg.market]
        if is_buy:
            loss = _loss_on_selling_back(leg, market, book)
            depth = total(size for price, size in book.offers(leg.side) if price <= leg.limit)
        else:
            loss = _loss_on_buying_back(leg, market, book)
            depth = total(size for price, size in book.demand(leg.side) if price >= leg.limit)
        return max(loss, ZERO), depth / leg.shares, market.liquidity

    ranks = {leg: rank(leg) for leg in legs}
    ordered = tuple(sorted(ranks, key=ranks.__getitem__))
    return ordered, tuple(ranks[leg][0].quantize(MILLIONTH, ROUND_CEILING) for leg in ordered)


def overfill_loss(basket: Basket, markets: Mapping[str, Market]) -> Decimal:
    """The most that it loses if legs fill far below their limits, pay fees on the spare shares, and lose."""
    extra = {leg.outcome: highest_fee(markets[leg.market], leg) - leg.fee for leg in basket.legs}
    if not any(extra.values()):
        return ZERO
    # The spare shares of a leg that wins more than pay for their fee.
    on_losers = total(extra.values()) - worst_payout(extra, basket.relations)
    return max(on_losers - basket.worst_case_profit, ZERO)


def _loss_on_selling_back(bought: Leg, market: Market, book: Book) -> Decimal:
    """Shares that nobody bids for count as lost."""
    sale = signed_sale(market, book, bought.side, bought.shares)
    return bought.cost + bought.fee - (sale.cost - sale.fee if sale else ZERO)


def _loss_on_buying_back(sold: Leg, market: Market, book: Book) -> Decimal:
    """Going without the shares costs at most the dollar that each could have paid."""
    buy = signed_buy(market, book, sold.side, sold.shares)
    return min(buy.cost + buy.fee if buy else sold.shares, sold.shares) - (sold.cost - sold.fee)
