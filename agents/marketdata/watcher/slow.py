"""The slow pass: catalogue, relations, groups."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from functools import partial

from django.db.models import Min

from agents.marketdata import catalogue, contradictions, coverage, relations
from agents.marketdata.watcher.index import GroupIndex, index_of
from agents.marketdata.watcher.slimming import Sharing, without_text
from agents.markets.market import Market
from agents.models import StoredFeed
from agents.platform import clock, venues
from agents.relations.discovery import Discovery
from agents.relations.relation import Basis, Relation
from agents.venues.feed import FeedError

# The catalogue is read once in this many of the shortest agent intervals, and sooner after a failure.
INTERVALS = 5
AFTER_FAILURE = timedelta(seconds=30)
# The venue caches its listings for five minutes, so reading them more often only loads it.
LIVE_PERIOD = timedelta(minutes=5)
# In seconds. A feed that has kept the crawl waiting this long is slow, and scanning starts on what has come.
SLOW_FEED = 1.0
PROGRESS_EVERY = 1.0
# Volume and liquidity move all the time. They are stored again once they have moved by this share.
DRIFT = Decimal("0.1")
# Markets that the stream announces are taken in together, this long after the last ones.
ANNOUNCED_EVERY = timedelta(seconds=20)
# How many markets that left the catalogue are asked for their result in one pass, and for how long.
STRAGGLERS = 500
STRAGGLING = timedelta(days=14)


class SlowPass:
    def __init__(self, stored: StoredFeed, stopwatch: Callable[[], float] = time.monotonic) -> None:
        self.stored = stored
        self.feed = venues.feed_of(stored)
        self.discovery = Discovery()
        # They are kept without their text, which is read from the database when it is needed.
        self.markets: dict[str, Market] = {}
        self._terms: dict[str, int] = {}
        # Those that the readers have yet to see as they now are.
        self._unread: set[str] = set()
        self._keep(catalogue.listed(stored))
        self._unread.update(self.markets)
        self.due_at = clock.now()
        self._stopwatch = stopwatch
        self.index: GroupIndex | None = None
        self._announced_at = clock.now()
        self._discovered: list[Relation] = []
        self._tradable = relations.Tradable(stored)
        self._trusted: list[Relation] = []
        self._version: int | None = None
        # Whether the stored relations have yet to follow a change in the markets.
        self._unrelated = True
        self._failure = ""
        self._last_straggler = 0

    def indexes(self) -> Iterator[GroupIndex]:
        """Do what is due, and give a new index whenever the groups may have changed.

        Raises FeedError for as long as the latest crawl is one that failed.
        """
        if self.markets and self._version != self._stored_version():
            yield self._index()
        if clock.now() >= self.due_at:
            try:
                yield from self._crawl()
                self._settle_stragglers()
                self._failure, wait = "", self._period()
            except FeedError as error:
                self._failure, wait = str(error), min(AFTER_FAILURE, self._period())
                if self._unrelated and self.markets:
                    yield self._relate()
            self.due_at = clock.now() + wait
        elif not self._failure and clock.now() >= self._announced_at:
            yield from self._take_announced()
        if self._failure:
            raise FeedError(self._failure)

    def _crawl(self) -> Iterator[GroupIndex]:
        seen: set[str] = set()
        related, reported_at = len(self.markets), self._stopwatch()
        self._report(seen)
        for page, waited in self._pages():
            self._take(page)
            seen.update(market.id for market in page)
            if self._stopwatch() - reported_at >= PROGRESS_EVERY:
                self._report(seen)
                reported_at = self._stopwatch()
            # Waiting for each doubling keeps the total work linear.
            if waited >= SLOW_FEED and len(self.markets) > 2 * related:
                related = len(self.markets)
                yield self._relate()
            elif self.index and self._version != self._stored_version():
                yield self._index()
        if gone := self.markets.keys() - seen:
            catalogue.set_listed(self.stored, gone, False)
            for key in gone:
                del self.markets[key], self._terms[key]
            self._unread -= gone
            self.discovery.forget(gone)
            self._unrelated = True
        if self._unrelated:
            yield self._relate()
        self._report(seen, done=True)

    def _take_announced(self) -> Iterator[GroupIndex]:
        """Read the events that have new markets. Any that this misses, the next crawl finds."""
        if event_ids := catalogue.take_announced(self.stored):
            with suppress(FeedError):
                for page in self.feed.events(event_ids):
                    self._take(page)
            if self._unrelated:
                yield self._relate()
            self._announced_at = clock.now() + ANNOUNCED_EVERY

    def _pages(self) -> Iterator[tuple[Sequence[Market], float]]:
        """Each page, and the time spent waiting for pages since the first, with which a recording loads."""
        waited, asked_at = 0.0, None
        for page in self.feed.catalogue():
            waited += 0 if asked_at is None else self._stopwatch() - asked_at
            yield page, waited
            asked_at = self._stopwatch()

    def _take(self, page: Sequence[Market]) -> None:
        known = self.markets
        new = [market for market in page if market.id not in known]
        altered = [each for each in page if each.id in known and each.terms_hash != self._terms[each.id]]
        drifted = [each for each in page if each.id in known and _has_drifted(known[each.id], each)]
        changed = [*new, *altered, *drifted]
        catalogue.store(self.stored, changed)
        catalogue.set_listed(self.stored, (market.id for market in new), True)
        self._keep(changed)
        self._unread.update(market.id for market in (*new, *altered))
        self._unrelated |= bool(new or altered)

    def _keep(self, markets: Iterable[Market]) -> None:
        sharing = Sharing()
        for market in markets:
            self.markets[market.id] = sharing.of(without_text(market))
            self._terms[market.id] = market.terms_hash

    def _report(self, seen: set[str], *, done: bool = False) -> None:
        columns = {"catalogue_read_at": clock.now()} if done else {}
        coverage.report(self.stored, {"crawl": {"markets": len(seen), "done": done}}, **columns)

    def _relate(self) -> GroupIndex:
        in_full = partial(catalogue.markets, self.stored)
        # In the catalogue's order, as siblings share most of their text.
        for market_ids in catalogue.batches(key for key in self.markets if key in self._unread):
            self.discovery.read(map(in_full(market_ids).__getitem__, market_ids))
        self._unread.clear()
        found = self.discovery.relate(in_full)
        # If storing fails halfway, the next attempt must look at them all.
        previous, self._discovered = self._discovered, []
        relations.store_discovered(self.stored, found, previous)
        self._discovered = found
        index = self._index()
        self._unrelated = False
        return index

    def _index(self) -> GroupIndex:
        version = self._stored_version()
        if version != self._version:
            self._trusted = self._tradable.read(Sharing().of)
            if contradictions.suspend_contradicted(self.stored, self._trusted):
                return self._index()
        # On the venue a market's two outcomes share one book, so only a relation can make it worth watching.
        lone = self.stored.kind != StoredFeed.Kind.POLYMARKET
        self.index = index = index_of(self.markets, self._trusted, self.index, lone=lone)
        counts = {
            "markets": sum(market.tradable for market in self.markets.values()),
            "relations": len(self._trusted),
            "groups": sum(bool(each.group.relations) for each in index.groups.values()),
        }
        coverage.report(self.stored, counts)
        self._version = version
        return index

    def _settle_stragglers(self) -> None:
        """Fetch the results of markets that have left the catalogue, as those test the relations.

        They take turns, as a market that has only fallen below the filters may stay open for months.
        """
        left = self.stored.markets.filter(
            listed=False, settled=False, updated_at__gt=clock.now() - STRAGGLING, pk__gt=self._last_straggler
        )
        tested = left.filter(relations__basis__in=[Basis.STRUCTURE, Basis.MODEL, Basis.PERSON]).distinct()
        rows = list(tested.order_by("pk")[:STRAGGLERS])
        self._last_straggler = rows[-1].pk if len(rows) == STRAGGLERS else 0
        if rows:
            catalogue.store(self.stored, self.feed.refresh([row.market for row in rows]))

    def _stored_version(self) -> int:
        return StoredFeed.objects.values_list("relations_version", flat=True).get(pk=self.stored.pk)

    def _period(self) -> timedelta:
        agents = self.stored.agents.not_stopped()
        interval: timedelta | None = agents.aggregate(shortest=Min("interval"))["shortest"]
        period = INTERVALS * (interval or timedelta(minutes=1))
        return max(period, LIVE_PERIOD) if self.stored.kind == StoredFeed.Kind.POLYMARKET else period


def _has_drifted(old: Market, new: Market) -> bool:
    pairs = ((old.volume, new.volume), (old.liquidity, new.liquidity))
    return any(abs(now - before) > DRIFT * before for before, now in pairs)
