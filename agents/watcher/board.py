from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agents.arbitrage.screen import Screen
from agents.arbitrage.solver import best_basket
from agents.desk.opportunities import Sighting, key_of, title_of
from agents.markets.book import Book
from agents.markets.market import Market
from agents.relations.groups import Group, groups_of
from agents.relations.relation import Relation

NEAREST_MISSES = 10


class Board:
    """A feed's groups at one moment, ready to be judged. The slow pass makes it for the fast pass."""

    def __init__(self, markets: Mapping[str, Market], relations: Sequence[Relation]) -> None:
        self.markets = {key: market for key, market in markets.items() if market.tradable}
        self.groups = {
            key_of(group): group for group in groups_of(relations) if self.markets.keys() & group.markets
        }
        self._screens = {key: Screen(group, self.markets) for key, group in self.groups.items()}
        self._keys = {market: key for key, group in self.groups.items() for market in group.markets}
        self._relation_count = len(relations)

    def likeliest_first(self) -> list[Market]:
        """Related markets, the busiest groups first. A lone market can only ever show a crossed book."""
        groups = (
            [self.markets[key] for key in group.markets if key in self.markets]
            for group in self.groups.values()
        )
        busiest = sorted(groups, key=lambda markets: -sum(market.volume for market in markets))
        alone = [market for key, market in self.markets.items() if key not in self._keys]
        return [market for markets in busiest for market in markets] + alone

    def same_as(self, other: "Board", key: str) -> bool:
        """Whether a group would be judged alike on both boards."""
        group = self.groups.get(key)
        if group is None or group != other.groups.get(key):
            return False
        return all(self.markets.get(market) is other.markets.get(market) for market in group.markets)

    def groups_around(self, market_ids: Iterable[str]) -> dict[str, Group]:
        found = {}
        for market in market_ids:
            if key := self._keys.get(market):
                found[key] = self.groups[key]
            elif market in self.markets:
                alone = Group((market,), ())
                found[key_of(alone)] = alone
        return found

    def judge(self, key: str, group: Group, books: Mapping[str, Book]) -> Sighting | None:
        if screen := self._screens.get(key):
            suspect = screen.passes(books)
        else:
            suspect = any(books[market].crossed for market in group.markets if market in books)
        basket = best_basket(group, self.markets, books) if suspect else None
        return Sighting(group, basket, self._title(basket.markets)) if basket else None

    def coverage(self, books: Mapping[str, Book], out_of_line: Iterable[str]) -> dict[str, Any]:
        """What is watched, and the groups that come nearest to a sure profit without having one."""
        misses = self._screens.keys() - set(out_of_line)
        gaps = sorted(((self._screens[key].gap(books), key) for key in misses), reverse=True)
        return {
            "markets": len(self.markets),
            "books": len(books),
            "relations": self._relation_count,
            "groups": len(self.groups),
            "nearest": [
                {
                    "title": self._title(markets := self.groups[key].markets),
                    "market": markets[0],
                    "gap": round(gap, 4),
                }
                for gap, key in gaps[:NEAREST_MISSES]
            ],
        }

    def _title(self, market_ids: Iterable[str]) -> str:
        return title_of(self.markets[key] for key in market_ids if key in self.markets)
