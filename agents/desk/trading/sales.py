"""Pricing the sale of what a position holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal

from agents.arbitrage.basket import Leg
from agents.arbitrage.pricing import SHARE_STEP, price_sale
from agents.desk import venues
from agents.desk.errors import Refused
from agents.desk.trading import quotes
from agents.desk.watching import relations
from agents.markets.book import Book
from agents.markets.market import Market
from agents.models import Holding, Position
from agents.money import MILLIONTH, ZERO, total


@dataclass(frozen=True, slots=True)
class Sale:
    legs: tuple[Leg, ...]

    @property
    def proceeds(self) -> Decimal:
        return total(leg.cost - leg.fee for leg in self.legs).quantize(MILLIONTH, ROUND_FLOOR)

    @property
    def at_limits(self) -> Decimal:
        """An order has one price, that of its deepest level. All of it can go there if the others vanish."""
        return total(leg.shares * leg.limit - leg.fee for leg in self.legs).quantize(MILLIONTH, ROUND_FLOOR)


def holdings_of(position: Position) -> list[Holding]:
    return list(position.holdings.filter(shares__gt=0).select_related("market"))


def markets_of(holdings: Iterable[Holding]) -> dict[str, Market]:
    return {holding.market.venue_id: holding.market.market for holding in holdings}


def is_dust(holding: Holding) -> bool:
    """Too few shares for an order. They stay on the books until their market resolves."""
    return holding.shares < holding.market.market.minimum_shares


def price(holdings: Iterable[Holding], books: Mapping[str, Book]) -> Sale:
    """Selling it all. A leg that nobody bids for is kept, and counts for nothing."""
    legs = []
    for holding in holdings:
        market, side = holding.market.market, holding.outcome.side
        if is_dust(holding):
            continue
        if not market.tradable or market.id not in books:
            raise Refused(f'"{market.question}" is not accepting orders.')
        leg = price_sale(market, books[market.id], side, holding.shares)
        if leg and leg.shares <= holding.shares - SHARE_STEP:
            raise Refused(f'The book of "{market.question}" is too thin to take all the shares.')
        if leg:
            legs.append(leg)
    if not legs:
        raise Refused("Nobody is bidding for anything that the position holds.")
    return Sale(tuple(legs))


def price_or_none(holdings: Iterable[Holding], books: Mapping[str, Book]) -> Sale | None:
    try:
        return price(holdings, books)
    except Refused:
        return None


def price_now(position: Position) -> Sale:
    holdings = holdings_of(position)
    return price(holdings, venues.fresh_books(position.agent, markets_of(holdings).values()))


def price_roll(position: Position) -> Sale | None:
    """The sale, where selling and reopening with the proceeds beats holding. Otherwise None."""
    try:
        sale = price_now(position)
    except Refused:
        return None
    try:
        quoter = quotes.Quoter(position.agent)
        # The roll's own hold on its markets must not count against it.
        quoter.held_up = {}
        gain = quotes.quote_markets(position.agent, neighbours(position), quoter, sale.proceeds).min_profit
    except Refused:
        gain = ZERO
    return sale if sale.proceeds + gain > position.guaranteed else None


def neighbours(position: Position) -> tuple[str, ...]:
    """Every market of the group that the position was opened in."""
    held = position.holdings.values_list("market__venue_id", flat=True)
    return relations.group_around(position.agent.feed, held).markets
