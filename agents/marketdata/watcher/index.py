"""A feed's groups, indexed by market and ready to be screened."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from agents.arbitrage.screen import Screen
from agents.arbitrage.sections import DESK_LIMIT, Sections
from agents.marketdata.opportunities import key_of, title_of
from agents.markets.book import Book
from agents.markets.market import Market
from agents.relations.groups import Group, groups_of
from agents.relations.relation import Relation

logger = logging.getLogger(__name__)

# A group that is near a sure profit counts as this many times as busy.
NEARNESS = 10


class WatchedGroup:
    """A group and its tradable markets. It is kept, with its screen, for as long as their terms stay."""

    def __init__(self, key: str, group: Group, markets: Mapping[str, Market]) -> None:
        self.key, self.group, self.markets = key, group, markets

    @cached_property
    def screen(self) -> Screen | Sections:
        if DESK_LIMIT.allows(self.group):
            return Screen(self.group, self.markets)
        logger.warning("The group of market %s is too large to solve whole.", self.group.markets[0])
        return Sections(self.group, self.markets, DESK_LIMIT)

    def prepare(self) -> None:
        """Build the screen now, so that the first change need not wait for it."""
        if self.group.relations:
            _ = self.screen

    def suspect(self, books: Mapping[str, Book]) -> Group | None:
        """The group, or a section of a very large one, if its best prices could hold a basket."""
        if not self.group.relations:
            return self.group if any(books[key].crossed for key in self.markets if key in books) else None
        if isinstance(self.screen, Screen):
            return self.group if self.screen.passes(books) else None
        section = self.screen.widest(books)
        own = {market: books[market] for market in section.markets if market in books}
        return section if Screen(section, self.markets).passes(own) else None

    def gap(self, books: Mapping[str, Book]) -> float | None:
        """How near it is to a sure profit, in dollars a share. None with under two prices."""
        return self.screen.gap(books) if sum(map(books.__contains__, self.markets)) > 1 else None

    def title(self, market_ids: Iterable[str] = ()) -> str:
        return title_of(self.markets[key] for key in market_ids or self.group.markets if key in self.markets)

    def has_terms(self, group: Group, markets: Mapping[str, Market]) -> bool:
        return (
            group == self.group
            and markets.keys() == self.markets.keys()
            and all(market.same_terms(self.markets[key]) for key, market in markets.items())
        )


class GroupIndex:
    """The groups of a feed, or of one watcher's share of it, at one moment. `volumes` are by key."""

    def __init__(self, groups: Iterable[WatchedGroup], volumes: Mapping[str, float]) -> None:
        self.groups = {each.key: each for each in groups}
        self.volumes = volumes
        self.by_market = {market: each for each in self.groups.values() for market in each.markets}

    def likeliest_first(self, out_of_line: Collection[str], near: Collection[str]) -> list[list[Market]]:
        """The markets of groups that are out of line, then of the busiest, then lone markets.

        Nearness only weighs on volume: thousands of groups sit a tick from a profit and never move.
        """

        def likelihood(each: WatchedGroup) -> float:
            if each.key in out_of_line:
                return float("inf")
            weight = NEARNESS if each.key in near else 1
            return self.volumes[each.key] * weight if each.group.relations else -1

        ranked = sorted(self.groups.values(), key=likelihood, reverse=True)
        return [list(each.markets.values()) for each in ranked]


def index_of(
    markets: Mapping[str, Market], relations: Sequence[Relation], previous: GroupIndex | None, *, lone: bool
) -> GroupIndex:
    """Group the tradable markets. With `lone`, each that has no relation is a group of one."""
    groups = groups_of(relations)
    if lone:
        related = {market for group in groups for market in group.markets}
        groups += [Group((market,), ()) for market in markets if market not in related]
    known, watched, volumes = previous.groups if previous else {}, [], {}
    for group in groups:
        members = {key: each for key in group.markets if (each := markets.get(key)) and each.tradable}
        if members:
            old = known.get(key := key_of(group))
            watched.append(
                old if old and old.has_terms(group, members) else WatchedGroup(key, group, members)
            )
            volumes[key] = float(sum(market.volume for market in members.values()))
    return GroupIndex(watched, volumes)
