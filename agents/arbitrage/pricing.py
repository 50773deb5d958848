"""What a number of shares costs, or fetches, down a book. Exact."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from agents.arbitrage.basket import Leg
from agents.markets.book import Book, Level, walk
from agents.markets.market import MINIMUM_BUY, Market, Side
from agents.money import ZERO

# The venue sizes orders in hundredths of a share.
SHARE_STEP = Decimal("0.01")


def price_buy(market: Market, book: Book, side: Side, shares: Decimal) -> Leg | None:
    """Buying exactly `shares`, cheapest level first. None where the book is too thin."""
    # The solver prices every leg here, so only the levels that it takes are mirrored.
    is_no, fee_of = side is Side.NO, market.fees.fee
    wanted, cost, fee = shares, ZERO, ZERO
    for price, size in (book.bids if is_no else book.asks) if shares > 0 else ():
        limit, taken = 1 - price if is_no else price, size if size <= wanted else wanted
        cost += taken * limit
        fee += fee_of(taken, limit)
        if not (wanted := wanted - taken):
            return Leg(market.id, side, shares - wanted, limit, cost, fee)
    return None


def price_sale(market: Market, book: Book, side: Side, shares: Decimal) -> Leg | None:
    """Selling as many of `shares` as the book takes. The leg's `cost` is the proceeds before the fee."""
    levels = book.demand(side)
    depth = sum((level.size for level in levels), Decimal(0))
    return _leg(market, side, walk(levels, min(shares, depth).quantize(SHARE_STEP, ROUND_FLOOR)))


def meets_minimums(market: Market, leg: Leg) -> bool:
    """Whether a buy is large enough for the venue, in shares and in dollars. A sale needs only the shares."""
    return leg.shares >= market.minimum_shares and leg.cost >= MINIMUM_BUY


def fewest_shares(market: Market, book: Book, side: Side) -> Decimal | None:
    """The smallest buy that meets the minimums. None where the whole book would not."""
    depth = spent = for_dollars = Decimal(0)
    for price, size in book.offers(side):
        if spent < MINIMUM_BUY:
            for_dollars = depth + (MINIMUM_BUY - spent) / price
        depth += size
        spent += price * size
        fewest = max(for_dollars, market.minimum_shares).quantize(SHARE_STEP, ROUND_CEILING)
        if fewest <= depth:
            return fewest
    return None


def _leg(market: Market, side: Side, matches: Iterable[Level]) -> Leg | None:
    shares = cost = fee = limit = Decimal(0)
    for limit, size in matches:
        shares += size
        cost += size * limit
        fee += market.fees.fee(size, limit)
    return Leg(market.id, side, shares, limit, cost, fee) if shares else None
