"""What can be done about a half-built basket, and what each way would come to."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from functools import cached_property

from agents.arbitrage.basket import Leg
from agents.arbitrage.pricing import SHARE_STEP
from agents.arbitrage.signing import signed_buy, signed_sale
from agents.arbitrage.verifier import worst_payout
from agents.execution import orders
from agents.marketdata import trust
from agents.markets.book import Book
from agents.markets.market import MINIMUM_BUY, Market, Outcome
from agents.models import Fill, Trade
from agents.models.orders import IN_FLIGHT
from agents.money import MILLIONTH, ZERO, total
from agents.platform import venues
from agents.portfolio import positions
from agents.relations.relation import Relation

COMPLETE, UNWIND, KEEP = "complete", "unwind", "keep"


@dataclass(frozen=True, slots=True)
class Choice:
    name: str
    # The worst-case profit of the whole position afterwards.
    result: Decimal
    legs: tuple[Leg, ...] = ()
    is_buy: bool = False
    # The same if the trade's failed fills are confirmed after all, and what is then spare is sold back.
    if_confirmed: Decimal | None = None

    @property
    def worst(self) -> Decimal:
        return self.result if self.if_confirmed is None else min(self.result, self.if_confirmed)

    def expected(self, chance: Decimal) -> Decimal:
        """Its result, weighed by this chance that the failed fills are confirmed."""
        return self.result + (0 if self.if_confirmed is None else chance * (self.if_confirmed - self.result))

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
        self.fills = [fill for order in self.orders for fill in order.fills.all()]
        self.failed = [fill for fill in self.fills if not fill.stands]
        self.cash = total(fill.cash for fill in self.fills if fill.stands)
        # All that the position has brought in less all that it has cost, this trade's fills included.
        self.net_cash = trade.position.realised - trade.position.invested if trade.position else ZERO
        self.done: defaultdict[Outcome, Decimal] = defaultdict(Decimal)
        for order in self.orders:
            self.done[order.outcome] += order.filled if order.is_buy == trade.is_opening else -order.filled
        fractions = [min(self.done[outcome] / shares, Decimal(1)) for outcome, shares in self.planned.items()]
        self.least, self.most = min(fractions, default=ZERO), max(fractions, default=ZERO)

    @property
    def untouched(self) -> bool:
        return not any(order.filled for order in self.orders)

    @property
    def filled_late(self) -> bool:
        return any(fill.late and fill.stands for fill in self.fills)

    @cached_property
    def proved(self) -> bool:
        return not self.trade.position or not orders.why_unproved(self.trade)

    @cached_property
    def relations(self) -> list[Relation]:
        """The relations of the position's proof that are trusted now."""
        proof, feed = self.trade.position.relations if self.trade.position else (), self.trade.agent.feed
        trusted = (each for each in proof if self.proved or not trust.why_untrusted(feed, [each]))
        return [replace(relation, trusted=True) for relation in trusted]

    @cached_property
    def baseline(self) -> Decimal:
        """The result from which the repair allowance is measured.

        For a close, it is the lower of what was approved and of not having started.
        """
        if self.trade.is_opening:
            return ZERO
        held = {
            outcome: self.held.get(outcome, ZERO) + self.done[outcome]
            for outcome in {*self.held, *self.planned}
        }
        unsold = {outcome: shares - self.planned.get(outcome, ZERO) for outcome, shares in held.items()}
        approved = self._result(unsold, self.trade.min_proceeds - self.cash)
        return min(approved, self._result(held, -self.cash)) if self.proved else approved

    @property
    def is_unbalanced(self) -> bool:
        """Whether some leg is ahead of the rest by enough for an order."""
        return any(
            shares >= self.markets[outcome.market].minimum_shares for outcome, shares in self._ahead().items()
        )

    @property
    def is_balanced(self) -> bool:
        """Whether no leg is ahead at all, so that there is nothing left to decide."""
        return all(shares < SHARE_STEP for shares in self._ahead().values())

    def at_worst(self) -> Decimal:
        """The worst-case profit of keeping, if all that is unsettled is paid for and nothing is received."""
        held, cash = defaultdict(Decimal, self.held), ZERO
        for order in self.orders:
            matched = [fill for fill in order.fills.all() if fill.status == Fill.Status.MATCHED]
            in_flight = order.status in IN_FLIGHT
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

    def price_keeping(self) -> Choice:
        return self._choice(KEEP, (), {})

    def choices(self) -> list[Choice]:
        """Price completing and unwinding, where fresh books allow them, then keeping. May raise FeedError."""
        books, opens = venues.fresh_books(self.trade.agent, self.markets.values()), self.trade.is_opening
        behind = {
            outcome: shares * self.most - self.done[outcome] for outcome, shares in self.planned.items()
        }
        # With no proof, not even the part that is level is worth holding.
        ahead = self.done if opens and not self.proved else self._ahead()
        priced = (
            self._price(COMPLETE, behind, books, is_buy=opens),
            self._price(UNWIND, ahead, books, is_buy=not opens),
        )
        return [*filter(None, priced), self._choice(KEEP, (), books)]

    def _ahead(self) -> dict[Outcome, Decimal]:
        return {outcome: self.done[outcome] - shares * self.least for outcome, shares in self.planned.items()}

    def _price(
        self, name: str, wanted: Mapping[Outcome, Decimal], books: Mapping[str, Book], *, is_buy: bool
    ) -> Choice | None:
        if is_buy and not self.proved:
            return None
        legs = []
        for outcome, shares in wanted.items():
            market, book = self.markets[outcome.market], books.get(outcome.market)
            if shares < SHARE_STEP:
                continue
            if is_buy:
                leg = _buy(market, book, outcome, shares) if book else None
                if leg is None:
                    return None
                legs.append(leg)
            elif leg := _sale(market, book, outcome, min(shares, self.held.get(outcome, ZERO))):
                legs.append(leg)
        return self._choice(name, tuple(legs), books, is_buy=is_buy) if legs else None

    def _choice(
        self, name: str, legs: tuple[Leg, ...], books: Mapping[str, Book], *, is_buy: bool = False
    ) -> Choice:
        held, cash = defaultdict(Decimal, self.held), Choice(name, ZERO, legs, is_buy).cash
        for leg in legs:
            held[leg.outcome] += leg.shares if is_buy else -leg.shares
        if_confirmed = self._if_confirmed(held, cash, books) if self.failed else None
        return Choice(name, self._result(held, cash), legs, is_buy, if_confirmed)

    def _if_confirmed(
        self, held: Mapping[Outcome, Decimal], cash: Decimal, books: Mapping[str, Book]
    ) -> Decimal:
        held, bought = defaultdict(Decimal, held), defaultdict[Outcome, Decimal](Decimal)
        for fill in self.failed:
            outcome = fill.order.outcome
            if fill.order.is_buy:
                bought[outcome] += fill.shares
                held[outcome] += fill.shares
                cash += fill.cash
            # A sale cannot settle once its shares have gone.
            elif held[outcome] >= fill.shares:
                held[outcome] -= fill.shares
                cash += fill.cash
        for outcome, shares in bought.items():
            market, book = self.markets[outcome.market], books.get(outcome.market)
            if leg := _sale(market, book, outcome, min(shares, held[outcome])):
                sold = held | {outcome: held[outcome] - leg.shares}, cash + leg.cost - leg.fee
                held, cash = max((held, cash), sold, key=lambda way: self._result(*way))
        return self._result(held, cash)

    def _result(self, held: Mapping[Outcome, Decimal], more_cash: Decimal) -> Decimal:
        """The position's worst-case profit with these shares, and this much more cash than it has now."""
        # A position that is left with too little to sell is closed, and the rest counts for nothing.
        least = {key: market.minimum_shares for key, market in self.markets.items()}
        is_over = all(shares < least.get(outcome.market, SHARE_STEP) for outcome, shares in held.items())
        payout = ZERO if is_over else worst_payout(held, self.relations)
        return (payout + self.net_cash + more_cash).quantize(MILLIONTH, ROUND_FLOOR)


def _sale(market: Market, book: Book | None, outcome: Outcome, shares: Decimal) -> Leg | None:
    leg = signed_sale(market, book, outcome.side, shares) if book and market.tradable else None
    return leg if leg and leg.shares >= market.minimum_shares else None


def _buy(market: Market, book: Book, outcome: Outcome, shares: Decimal) -> Leg | None:
    """Price a purchase. A shortfall below the venue's minimums is bought at the minimum."""
    offers = book.offers(outcome.side)
    if not offers:
        return None
    size = max(shares, market.minimum_shares, MINIMUM_BUY / offers[0].price)
    return signed_buy(market, book, outcome.side, size.quantize(SHARE_STEP, ROUND_CEILING))
