"""Buys as the venue takes them: a whole number of cents, to be spent up to a limit on the tick."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import ROUND_CEILING, Decimal

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.pricing import price_buy
from agents.arbitrage.verifier import verify
from agents.markets.book import Book
from agents.markets.market import MINIMUM_BUY, Market, Side
from agents.money import CENT


def as_signed(basket: Basket, markets: Mapping[str, Market], books: Mapping[str, Book]) -> Basket | None:
    """The basket as it will be signed, proved again. None if a leg cannot be, or a cent is no longer sure."""
    legs = []
    for leg in basket.legs:
        market, book = markets.get(leg.market), books.get(leg.market)
        signed = signed_buy(market, book, leg.side, leg.shares) if market and book else None
        if signed is None:
            return None
        legs.append(signed)
    proved = verify(legs, basket.relations, markets)
    # The shares are the same, and the first proof saw the terms of relations that it did not keep.
    proved = replace(proved, cancelled_payout=basket.cancelled_payout)
    return proved if proved.worst_case_profit >= CENT else None


def signed_buy(market: Market, book: Book, side: Side, shares: Decimal) -> Leg | None:
    """The order that gets at least `shares`: its `cost` is the dollars to sign. None if it would be refused.

    What the rounding buys beyond `shares` is paid for, fee included, and never counted on.
    """
    leg = price_buy(market, book, side, shares) if market.tradable else None
    if leg is None:
        return None
    tick = book.tick or market.tick
    limit = (leg.limit / tick).to_integral_value(ROUND_CEILING) * tick
    # The venue sizes an order as dollars / limit, which is short of `shares` once it spans two levels.
    dollars = max(leg.cost, min(shares, market.minimum_shares) * limit).quantize(CENT, ROUND_CEILING)
    if not tick <= limit <= 1 - tick or dollars < max(MINIMUM_BUY, market.minimum_shares * limit):
        return None
    spare = dollars - leg.cost
    reachable = (price for price, _ in book.offers(side) if leg.limit <= price <= limit)
    spare_fee = max(market.fees.fee(spare / price, price) for price in reachable)
    return replace(leg, limit=limit, cost=dollars, fee=leg.fee + spare_fee)
