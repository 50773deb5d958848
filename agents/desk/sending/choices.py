"""What can be done about a half-built basket, and what each way would come to."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from agents.arbitrage.basket import Leg
from agents.arbitrage.pricing import SHARE_STEP
from agents.arbitrage.signing import signed_buy, signed_sale
from agents.arbitrage.verifier import worst_payout
from agents.desk import venues
from agents.desk.accounting import positions
from agents.desk.sending import orders
from agents.markets.book import Book
from agents.markets.market import MINIMUM_BUY, Market, Outcome
from agents.models import Fill, Trade
from agents.money import MILLIONTH, ZERO, total

COMPLETE, UNWIND, KEEP = "complete", "unwind", "keep"


@dataclass(frozen=True, slots=True)
class Choice:
    name: str
    # The worst-case profit afterwards. For a close, it is measured against not having started.
    result: Decimal
    legs: tuple[Leg, ...] = ()
    is_buy: bool = False

    @property
    def cash(self) -> Decimal:
        """Its effect on cash."""
        return total((-leg.cost if self.is_buy else leg.cost) - leg.fee for leg in self.legs)


class Progress:
    """How far a trade has come with each leg of its plan. A close is an opening run backwards."""

    def __init__(self, trade: Trade) -> None:
        self.trade = trade
        self.planned = {leg.outcome: leg.shares for leg in trade.planned_legs}
        self.markets = {row.venue_id: row.market for row in trade.markets.all()}
        self.held = positions.shares_of(trade.position)
        self.orders = orders.of(trade)
        self.cash = total(fill.cash for order in self.orders for fill in order.fills.all() if fill.stands)
        self.done: defaultdict[Outcome, Decimal] = defaultdict(Decimal)
        for order in self.orders:
            self.done[order.outcome] += order.filled if order.is_buy == trade.is_opening else -order.filled
        fractions = [min(self.done[outcome] / shares, Decimal(1)) for outcome, shares in self.planned.items()]
        self.least, self.most = min(fractions, default=ZERO), max(fractions, default=ZERO)

    @property
    def untouched(self) -> bool:
        return not any(order.filled for order in self.orders)

    @property
    def lopsided(self) -> bool:
        """Whether some leg is ahead of the rest by enough for an order."""
        return any(
            shares >= self.markets[outcome.market].minimum_shares for outcome, shares in self._ahead().items()
        )

    @property
    def level(self) -> bool:
        """Whether no leg is ahead at all, so that there is nothing left to decide."""
        return all(shares < SHARE_STEP for shares in self._ahead().values())

    def at_worst(self) -> Decimal:
        """The least that keeping comes to: all that is unsettled is given, and nothing received for it."""
        held, cash = defaultdict(Decimal, self.held), self.cash
        for order in self.orders:
            matched = [fill for fill in order.fills.all() if fill.status == Fill.Status.MATCHED]
            in_flight = order.status in orders.IN_FLIGHT
            if order.is_buy:
                held[order.outcome] -= total(fill.shares for fill in matched)
                unspent = (
                    order.amount - total(fill.amount for fill in order.fills.all()) if in_flight else ZERO
                )
                cash -= unspent + order.market.market.fees.fee(unspent / order.limit, order.limit)
            else:
                held[order.outcome] -= order.shares - order.filled if in_flight else ZERO
                cash -= total(fill.cash for fill in matched)
        return self._result(held, cash)

    def keeping(self) -> Choice:
        return Choice(KEEP, self._result(self.held, self.cash))

    def repairs(self) -> list[Choice]:
        """Completing and unwinding, where fresh books allow them. Raises FeedError if there are none."""
        books = venues.fresh_books(self.trade.agent, self.markets.values())
        behind = {
            outcome: shares * self.most - self.done[outcome] for outcome, shares in self.planned.items()
        }
        priced = (
            self._price(COMPLETE, behind, books, is_buy=self.trade.is_opening),
            self._price(UNWIND, self._ahead(), books, is_buy=not self.trade.is_opening),
        )
        return [choice for choice in priced if choice]

    def _ahead(self) -> dict[Outcome, Decimal]:
        return {outcome: self.done[outcome] - shares * self.least for outcome, shares in self.planned.items()}

    def _price(
        self, name: str, wanted: Mapping[Outcome, Decimal], books: Mapping[str, Book], *, is_buy: bool
    ) -> Choice | None:
        held, legs = defaultdict(Decimal, self.held), []
        for outcome, shares in wanted.items():
            market, book = self.markets[outcome.market], books.get(outcome.market)
            if shares < SHARE_STEP:
                continue
            if is_buy:
                leg = _buy(market, book, outcome, shares) if book else None
                if leg is None:
                    return None
            else:
                leg = signed_sale(market, book, outcome.side, min(shares, held[outcome])) if book else None
                if leg is None or leg.shares < market.minimum_shares or not market.tradable:
                    continue
            legs.append(leg)
            held[outcome] += leg.shares if is_buy else -leg.shares
        cash = Choice(name, ZERO, tuple(legs), is_buy).cash
        return Choice(name, self._result(held, self.cash + cash), tuple(legs), is_buy) if legs else None

    def _result(self, held: Mapping[Outcome, Decimal], cash: Decimal) -> Decimal:
        trade = self.trade
        relations = trade.position.relations if trade.position else ()
        before = (
            ZERO
            if trade.is_opening or not trade.position
            else min(trade.position.guaranteed, trade.min_proceeds)
        )
        return (worst_payout(held, relations) + cash - before).quantize(MILLIONTH, ROUND_FLOOR)


def _buy(market: Market, book: Book, outcome: Outcome, shares: Decimal) -> Leg | None:
    """A shortfall below the venue's minimums is bought at the minimum."""
    offers = book.offers(outcome.side)
    if not offers:
        return None
    size = max(shares, market.minimum_shares, MINIMUM_BUY / offers[0].price)
    return signed_buy(market, book, outcome.side, size.quantize(SHARE_STEP, ROUND_CEILING))
