"""Which contests are listed when. Each series lists one at a steady beat, for ever."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from random import Random
from typing import NamedTuple

from agents.venues.demo.contest import Contest, Slot
from agents.venues.demo.deadlines import opening, reopening
from agents.venues.demo.elections import assembly_election, by_election
from agents.venues.demo.matches import football_match
from agents.venues.demo.prices import ASSETS, daily_close

# Added to an index in an id, since contests that were listed before the start have negative ones.
INDEX_OFFSET = 1000


class Series(NamedTuple):
    build: Callable[[Slot], Contest]
    every: timedelta
    # How long before its beat a contest is listed, and how long after it the slowest is decided.
    lead: timedelta
    tail: timedelta
    first_index: int = -INDEX_OFFSET // 2


SERIES = (
    Series(by_election, timedelta(seconds=150), timedelta(minutes=30), timedelta(minutes=5), first_index=0),
    Series(reopening, timedelta(minutes=7), timedelta(minutes=30), timedelta(minutes=5), first_index=0),
    Series(football_match, timedelta(minutes=30), timedelta(hours=2), timedelta(hours=3)),
    Series(assembly_election, timedelta(days=3, hours=5), timedelta(days=24), timedelta(hours=6)),
    Series(opening, timedelta(days=2), timedelta(hours=1), timedelta(days=30)),
    *(
        Series(partial(daily_close, asset), timedelta(days=1), timedelta(hours=12), timedelta(days=2))
        for asset in ASSETS
    ),
)


class Key(NamedTuple):
    """Names a contest. Its markets' ids spell it out, so a market of any age can be found again."""

    series: int
    number: int

    def market_id(self, position: int) -> str:
        return f"{self.number + INDEX_OFFSET}{self.series}{position:02}"

    @classmethod
    def of(cls, market_id: str) -> "Key | None":
        if not (market_id.isdecimal() and 4 <= len(market_id) <= 15) or int(market_id[-3]) >= len(SERIES):
            return None
        return cls(int(market_id[-3]), int(market_id[:-3]) - INDEX_OFFSET)


@dataclass(frozen=True, slots=True)
class Schedule:
    seed: int
    started_at: datetime

    def recent(self, moment: datetime) -> Iterator[Key]:
        """The contests that have been listed, and may not be decided yet."""
        for position, series in enumerate(SERIES):
            oldest = max((moment - self.started_at - series.tail) // series.every + 1, series.first_index)
            for number in range(oldest, self._newest(series, moment) + 1):
                yield Key(position, number)

    def has_listed(self, key: Key, moment: datetime) -> bool:
        series = SERIES[key.series]
        return series.first_index <= key.number <= self._newest(series, moment)

    def listed_at(self, key: Key) -> datetime:
        return self._beat(key) - SERIES[key.series].lead

    def contest(self, key: Key) -> Contest:
        slot = Slot(self.seed, key.number, self._beat(key), Random(self.label(key)))
        return SERIES[key.series].build(slot)

    def label(self, key: Key) -> str:
        """Seeds all that is random about a contest."""
        return f"{self.seed}/{key.series}/{key.number}"

    def _beat(self, key: Key) -> datetime:
        return self.started_at + key.number * SERIES[key.series].every

    def _newest(self, series: Series, moment: datetime) -> int:
        return (moment - self.started_at + series.lead) // series.every
