"""oracle3's checker, which prices one relation at one level, inside a loop that walks the books."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from oracle3.arbitrage import Quote, check_constraint  # type: ignore[import-not-found]
from oracle3.fees import PolymarketSchedule  # type: ignore[import-not-found]

from agents.markets.book import Book
from agents.markets.market import Market, Outcome, Side
from agents.relations.relation import Kind, Relation

PEER_KINDS = {
    Kind.IMPLIES: "implication",
    Kind.EQUIVALENT: "same_event",
    Kind.AT_MOST_ONE: "exclusivity",
    Kind.EXACTLY_ONE: "event_sum",
}


def with_consequences(relations: Sequence[Relation]) -> list[Relation]:
    """Adds what the checker cannot work out: far rungs of a ladder, and a partition with a missing quote."""
    steps: defaultdict[Outcome, list[Outcome]] = defaultdict(list)
    for relation in relations:
        if relation.kind is Kind.IMPLIES:
            steps[relation.outcomes[0]].append(relation.outcomes[1])
    added = [Relation(Kind.AT_MOST_ONE, tie.outcomes) for tie in relations if tie.kind is Kind.EXACTLY_ONE]
    for first, nearest in steps.items():
        reached = list(nearest)
        for outcome in reached:
            reached += [further for further in steps.get(outcome, ()) if further not in reached]
        added += [Relation(Kind.IMPLIES, (first, further)) for further in reached[len(nearest) :]]
    return [*relations, *added]


class PeerLoop:
    """Takes each relation's best basket again and again, until it no longer pays. Minimums are ignored."""

    def __init__(self, markets: Mapping[str, Market], books: Mapping[str, Book]) -> None:
        self.books = books
        self.schedules = {name: PolymarketSchedule(rate=market.fees.rate) for name, market in markets.items()}
        # For each outcome, the level that buying has reached and the shares taken from it so far.
        self.reached: dict[Outcome, tuple[int, float]] = {}
        self.quotes: dict[Outcome, Any] = {}

    def profit(self, relations: Iterable[Relation]) -> float:
        return sum(self._walk(relation) for relation in relations)

    def _walk(self, relation: Relation) -> float:
        profit = 0.0
        while True:
            quotes = [self.quotes.get(outcome) or self._quote(outcome) for outcome in relation.outcomes]
            if relation.kind is Kind.AT_MOST_ONE:
                # Any of the outcomes exclude each other, and the checker gives up on a missing quote.
                quotes = [quote for quote in quotes if quote.no_ask is not None]
            best = check_constraint(PEER_KINDS[relation.kind], quotes).best if len(quotes) > 1 else None
            if best is None or best.net_edge <= 0:
                return profit
            named = {outcome.market: outcome for outcome in relation.outcomes}
            legs = [(named[leg.market_id], leg.side) for leg in best.legs]
            profit += best.net_edge * self._take([it if side == "yes" else it.opposite for it, side in legs])

    def _quote(self, outcome: Outcome) -> Any:
        self.quotes[outcome] = Quote(
            outcome.market,
            "polymarket",
            yes_ask=self._ask(outcome),
            no_ask=self._ask(outcome.opposite),
            schedule=self.schedules[outcome.market],
        )
        return self.quotes[outcome]

    def _ask(self, outcome: Outcome) -> float | None:
        book, level = self.books[outcome.market], self.reached.get(outcome, (0, 0))[0]
        if outcome.side is Side.YES:
            return float(book.asks[level].price) if level < len(book.asks) else None
        return float(1 - book.bids[level].price) if level < len(book.bids) else None

    def _take(self, outcomes: Sequence[Outcome]) -> float:
        places = [(outcome, *self.reached.get(outcome, (0, 0.0))) for outcome in outcomes]
        left = [
            float(self.books[it.market].offers(it.side)[level].size) - taken for it, level, taken in places
        ]
        shares = min(left)
        for (outcome, level, taken), size in zip(places, left, strict=True):
            self.reached[outcome] = (level + 1, 0.0) if size - shares < 1e-9 else (level, taken + shares)
            self.quotes.pop(outcome, None)
            self.quotes.pop(outcome.opposite, None)
        return shares
