"""Orders as the venue takes them, priced as if all of each one filled at its limit.

A buy is signed for dollars and a sale for shares, each with one limit. The better levels may be gone by the
time that the order arrives, so nothing is counted on but the limit.
"""

from dataclasses import replace
from decimal import ROUND_CEILING, Decimal

from agents.arbitrage.basket import Leg
from agents.arbitrage.pricing import price_buy, price_sale
from agents.markets.book import Book
from agents.markets.fees import FEE_STEP
from agents.markets.market import MINIMUM_BUY, Market, Side
from agents.money import CENT, ZERO

LOWEST_PRICE = Decimal("0.001")


def signed_buy(market: Market, book: Book, side: Side, shares: Decimal) -> Leg | None:
    """The order that gets at least `shares`: its `cost` is the dollars to sign. None if it would be refused.

    What better prices buy beyond `shares` is paid for, fee included, and never counted on.
    """
    walked = price_buy(market, book, side, shares) if market.tradable else None
    if walked is None:
        return None
    tick = book.tick or market.tick
    limit = (walked.limit / tick).to_integral_value(ROUND_CEILING) * tick
    dollars = (shares * limit).quantize(CENT, ROUND_CEILING)
    if not tick <= limit <= 1 - tick or dollars < max(MINIMUM_BUY, market.minimum_shares * limit):
        return None
    prices = {limit, *(price for price, _ in book.offers(side) if price < limit)}
    fee = max(market.fees.fee(dollars / price, price) for price in prices)
    return replace(walked, limit=limit, cost=dollars, fee=fee + _rounding(fee, len(prices)))


def signed_sale(market: Market, book: Book, side: Side, shares: Decimal) -> Leg | None:
    """The order that sells as many of `shares` as the book takes. Its `cost` is the least that it brings."""
    walked = price_sale(market, book, side, shares)
    if walked is None:
        return None
    fee = market.fees.fee(walked.shares, walked.limit)
    levels = sum(price >= walked.limit for price, _ in book.demand(side))
    return replace(walked, cost=walked.shares * walked.limit, fee=fee + _rounding(fee, levels))


def highest_fee(market: Market, buy: Leg) -> Decimal:
    """The most that a signed buy can be charged at any price. A lower one buys more shares to charge."""
    exponent = market.fees.exponent
    # The fee on a dollar is rate * p^(e - 1) * (1 - p)^e, which peaks here.
    peak = (exponent - 1) / (2 * exponent - 1) if exponent > 1 else ZERO
    price = min(max(peak, LOWEST_PRICE), buy.limit)
    return max(market.fees.fee(buy.cost / price, price), buy.fee)


def _rounding(fee: Decimal, matches: int) -> Decimal:
    """An allowance for rounding, since each match has its fee rounded up."""
    return FEE_STEP * (matches - 1) if fee else ZERO
