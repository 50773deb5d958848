"""The slow pass: catalogue, relations, groups."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db.models import Min

from agents.desk import catalogue, clock, relations, venues
from agents.markets.market import Market
from agents.models import Agent, StoredFeed
from agents.relations.discovery import Discovery
from agents.relations.relation import Basis
from agents.watcher.board import Board

# The catalogue is read once in this many of the keenest agent's intervals.
INTERVALS = 5
# How many markets that left the catalogue are asked for their result in one pass, and for how long.
STRAGGLERS = 500
STRAGGLING = timedelta(days=14)


class SlowPass:
    def __init__(self, stored: StoredFeed) -> None:
        self.stored = stored
        self.feed = venues.feed_of(stored)
        self.discovery = Discovery()
        self.markets = catalogue.listed(stored)
        self.due_at = clock.now()
        self._version: int | None = None
        # Whether the readers have yet to see the markets as they now are.
        self._unrelated = True

    def boards(self) -> Iterator[Board]:
        """Do what is due, and give a new board whenever the groups may have changed."""
        if self.markets and self._version != self._stored_version():
            yield self._board()
        if clock.now() >= self.due_at:
            yield from self._crawl()
            self._settle_stragglers()
            self.due_at = clock.now() + self._period()

    def _crawl(self) -> Iterator[Board]:
        seen: set[str] = set()
        related = len(self.markets)
        for page in self.feed.catalogue():
            self._take(page)
            seen.update(market.id for market in page)
            # Scanning starts on the first pages. Waiting for each doubling keeps the total work linear.
            if len(self.markets) > 2 * related:
                related = len(self.markets)
                yield self._relate()
        if gone := self.markets.keys() - seen:
            catalogue.set_listed(self.stored, gone, False)
            self.markets = {key: market for key, market in self.markets.items() if key in seen}
        if self._unrelated or gone:
            yield self._relate()
        StoredFeed.objects.filter(pk=self.stored.pk).update(catalogue_read_at=clock.now())

    def _take(self, page: Sequence[Market]) -> None:
        changed = [market for market in page if self.markets.get(market.id) != market]
        catalogue.store(self.stored, changed)
        catalogue.set_listed(
            self.stored, (market.id for market in changed if market.id not in self.markets), True
        )
        self.markets.update((market.id, market) for market in changed)
        self._unrelated |= bool(changed)

    def _relate(self) -> Board:
        relations.store_discovered(self.stored, self.discovery.relations(self.markets.values()))
        self._unrelated = False
        return self._board()

    def _board(self) -> Board:
        self._version = self._stored_version()
        return Board(self.markets, relations.tradable(self.stored))

    def _settle_stragglers(self) -> None:
        """Settled markets leave the catalogue, but their results are what test the relations."""
        left = self.stored.markets.filter(
            listed=False, settled=False, updated_at__gt=clock.now() - STRAGGLING
        )
        tested = left.filter(relations__basis__in=[Basis.STRUCTURE, Basis.MODEL, Basis.PERSON]).distinct()
        if markets := [row.market for row in tested.order_by("-updated_at")[:STRAGGLERS]]:
            catalogue.store(self.stored, self.feed.refresh(markets))

    def _stored_version(self) -> int:
        return StoredFeed.objects.values_list("relations_version", flat=True).get(pk=self.stored.pk)

    def _period(self) -> timedelta:
        agents = self.stored.agents.exclude(lifecycle=Agent.Lifecycle.STOPPED)
        interval: timedelta | None = agents.aggregate(shortest=Min("interval"))["shortest"]
        return INTERVALS * (interval or timedelta(minutes=1))
