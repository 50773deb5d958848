"""A feed's groups, indexed by market and ready to be screened."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence

from agents.arbitrage.screen import Screen
from agents.arbitrage.sections import DESK_LIMIT, Sections
from agents.arbitrage.solver import best_basket
from agents.marketdata.opportunities import Sighting, key_of, title_of
from agents.markets.book import Book
from agents.markets.market import Market
from agents.relations.groups import Group, groups_of
from agents.relations.relation import Relation

logger = logging.getLogger(__name__)

# A group that is near a sure profit counts as this many times as busy.
NEARNESS = 10


class GroupIndex:
    """A feed's groups at one moment, ready to be evaluated. The slow pass makes it for the fast pass.

    A group that is as it was in the `previous` index keeps its screen.
    """

    def __init__(
        self,
        markets: Mapping[str, Market],
        relations: Sequence[Relation],
        previous: "GroupIndex | None" = None,
    ) -> None:
        self.markets = {key: market for key, market in markets.items() if market.tradable}
        self.groups = {
            key_of(group): group
            for group in groups_of(relations)
            if any(market in self.markets for market in group.markets)
        }
        self.relation_count = len(relations)
        self._screens: dict[str, Screen | Sections] = {
            key: previous._screens[key]
            if previous and self._is_unchanged_from(previous, key)
            else self._screen(group)
            for key, group in self.groups.items()
        }
        self._keys = {market: key for key, group in self.groups.items() for market in group.markets}
        self._traded = {key: self._members(group.markets) for key, group in self.groups.items()}
        self._volumes = {key: float(sum(each.volume for each in some)) for key, some in self._traded.items()}
        self._alone = [market for key, market in self.markets.items() if key not in self._keys]

    def likeliest_first(self, out_of_line: Collection[str], near: Collection[str]) -> list[Market]:
        """Groups that are out of line, then the busiest, then lone markets.

        Nearness only weighs on volume: thousands of groups sit a tick from a profit and never move.
        """

        def likelihood(key: str) -> tuple[bool, float]:
            return key in out_of_line, self._volumes[key] * (NEARNESS if key in near else 1)

        keys = sorted(self.groups, key=likelihood, reverse=True)
        return [market for key in keys for market in self._traded[key]] + self._alone

    def same_as(self, other: "GroupIndex", key: str) -> bool:
        """Whether a group would be evaluated alike in both indexes."""
        return self._screens[key] is other._screens.get(key)

    def groups_around(self, market_ids: Iterable[str]) -> dict[str, Group]:
        found = {}
        for market in market_ids:
            if key := self._keys.get(market):
                found[key] = self.groups[key]
            elif market in self.markets:
                alone = Group((market,), ())
                found[key_of(alone)] = alone
        return found

    def evaluate(self, key: str, group: Group, books: Mapping[str, Book]) -> Sighting | None:
        screen = self._screens.get(key)
        if isinstance(screen, Sections):
            group = screen.widest(books)
            books = {market: books[market] for market in group.markets if market in books}
            screen = Screen(group, self.markets)
        if screen:
            suspect = screen.passes(books)
        else:
            suspect = any(books[market].crossed for market in group.markets if market in books)
        basket = best_basket(group, self.markets, books) if suspect else None
        return Sighting(group, basket, self.title(basket.markets)) if basket else None

    def gap(self, key: str, books: Mapping[str, Book]) -> float | None:
        """How near a group is to a sure profit, in dollars a share. None for one with under two prices."""
        markets = self.groups[key].markets if key in self.groups else ()
        quoted = sum(1 for market in markets if (book := books.get(market)) and (book.bids or book.asks))
        return self._screens[key].gap(books) if quoted > 1 else None

    def title(self, market_ids: Iterable[str]) -> str:
        return title_of(self._members(market_ids))

    def _screen(self, group: Group) -> Screen | Sections:
        if DESK_LIMIT.allows(group):
            return Screen(group, self.markets)
        logger.warning("The group of market %s is too large to solve whole.", group.markets[0])
        return Sections(group, self.markets, DESK_LIMIT)

    def _members(self, market_ids: Iterable[str]) -> list[Market]:
        return [self.markets[key] for key in market_ids if key in self.markets]

    def _is_unchanged_from(self, other: "GroupIndex", key: str) -> bool:
        group = self.groups[key]
        if group != other.groups.get(key):
            return False
        ours, theirs = self._members(group.markets), other._members(group.markets)
        return len(ours) == len(theirs) and all(map(Market.same_terms, ours, theirs))
