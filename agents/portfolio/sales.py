"""Pricing the sale of what a position holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from agents.arbitrage.basket import Leg
from agents.arbitrage.batching import Batching
from agents.arbitrage.leg_risk import in_sending_order
from agents.arbitrage.pricing import SHARE_STEP, price_sale
from agents.arbitrage.signing import signed_sale
from agents.errors import Refused
from agents.markets.book import Book
from agents.markets.market import Market, Outcome
from agents.messages.portfolio import Unsellable
from agents.messages.safety import Unsafe
from agents.models import Holding, Position
from agents.money import MILLIONTH, ZERO, total
from agents.platform import venues

WHOLE = Decimal(1)


@dataclass(frozen=True, slots=True)
class Sale:
    """Orders that sell a position or a part of it, in the order that they are sent."""

    legs: tuple[Leg, ...]
    # What it brings if the books stay as they are.
    likely_proceeds: Decimal = ZERO
    # What buying back the other legs would lose, if the last one failed.
    leg_risk: Decimal = ZERO
    part: Decimal = WHOLE

    @property
    def proceeds(self) -> Decimal:
        """What it brings if every order fills at its limit."""
        return _after_fees(self.legs)


def holdings_of(position: Position) -> list[Holding]:
    return list(position.holdings.held())


def markets_of(holdings: Iterable[Holding]) -> dict[str, Market]:
    return {holding.market.venue_id: holding.market.market for holding in holdings}


def is_dust(holding: Holding) -> bool:
    """Whether it has too few shares for an order. They stay on the books until their market resolves."""
    return holding.shares < holding.market.market.minimum_shares


def price(holdings: Iterable[Holding], books: Mapping[str, Book], part: Decimal = WHOLE) -> Sale:
    """Price the sale of the same part of every leg."""
    sellable = [holding for holding in holdings if not is_dust(holding)]
    shares = {}
    for holding in sellable:
        market, sold = holding.market.market, (holding.shares * part).quantize(SHARE_STEP, ROUND_FLOOR)
        if part < WHOLE and min(sold, holding.shares - sold) < market.minimum_shares:
            raise Refused(Unsellable.BELOW_MINIMUM(question=market.question, shares=market.minimum_shares))
        shares[holding.outcome] = sold
    return replace(price_shares(shares, markets_of(sellable), books), part=part)


def price_shares(
    shares: Mapping[Outcome, Decimal], markets: Mapping[str, Market], books: Mapping[str, Book]
) -> Sale:
    """Price the sale of these shares. A leg that nobody bids for is kept, and counts for nothing."""
    signed, walked = [], []
    for (key, side), count in shares.items():
        market = markets[key]
        if not market.tradable or key not in books:
            raise Refused(Unsafe.CLOSED(question=market.question))
        if leg := signed_sale(market, books[key], side, count):
            if leg.shares <= count - SHARE_STEP:
                raise Refused(Unsellable.THIN_BOOK(question=market.question))
            signed.append(leg)
            walked.append(price_sale(market, books[key], side, count) or leg)
    if not signed:
        raise Refused(Unsellable.NO_BIDS())
    legs, losses = in_sending_order(signed, markets, books, is_buy=False)
    return Sale(legs, _after_fees(walked), Batching.ONE_BY_ONE.leg_risk(losses))


def gain_on(position: Position, sale: Sale) -> Decimal:
    """How much more the sale brings than those shares count for now."""
    return (sale.proceeds - position.value * sale.part).quantize(MILLIONTH, ROUND_FLOOR)


def leg_risk_of(position: Position, sale: Sale) -> Decimal:
    """A sale's leg risk, capped at the guarantee that it breaks: a failed close need not buy back."""
    return min(sale.leg_risk, (position.guaranteed * sale.part).quantize(MILLIONTH, ROUND_CEILING))


def price_or_none(holdings: Iterable[Holding], books: Mapping[str, Book]) -> Sale | None:
    try:
        return price(holdings, books)
    except Refused:
        return None


def price_now(position: Position, part: Decimal = WHOLE) -> Sale:
    holdings = holdings_of(position)
    return price(holdings, venues.fresh_books(position.agent, markets_of(holdings).values()), part)


def _after_fees(legs: Iterable[Leg]) -> Decimal:
    return total(leg.cost - leg.fee for leg in legs).quantize(MILLIONTH, ROUND_FLOOR)
