"""Up-or-down windows that settle on the price at each end, where short windows make up a longer one."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Reader, relation_among
from agents.relations.phrasebook import unknown_sentences
from agents.relations.phrasebooks.directions import PHRASEBOOK
from agents.relations.relation import Kind, Relation
from agents.relations.text import cached, fingerprint, plain

# Every part is a leg of the basket. With more of them, fees and failed legs take any profit.
MOST_PARTS = 4

_QUESTION = re.compile(rf"({dates.DAY}),? ({dates.TIME}) ?- ?({dates.TIME}) et")


@dataclass(frozen=True, slots=True)
class Move:
    up: Bet
    subject: Hashable
    start: datetime
    length: timedelta


def read(market: Market) -> list[Move]:
    if market.labels != ("Up", "Down") or not _compares_two_prices(market.rules):
        return []
    asset, _, when = plain(market.question).partition(" up or down - ")
    found = _QUESTION.fullmatch(when)
    day = found and dates.dated(dates.period(found[1]), market)
    days = day.days() if day else None
    if not (found and days):
        return []
    start, end = (dates.moment(days[0], dates.clock(text)) for text in found.groups()[1:])
    if end < start:
        end += timedelta(days=1)
    # When the clocks change, a time of day may name two moments or none.
    if start == end or len({at.replace(fold=fold).utcoffset() for at in (start, end) for fold in (0, 1)}) > 1:
        return []
    return [
        Move(
            Bet.on(market),
            (asset, fingerprint(plain(market.rules)), market.resolution_source),
            start,
            end - start,
        )
    ]


@cached
def _compares_two_prices(rules: str) -> bool:
    """Whether every sentence is known. An average over each window would prove nothing of the whole."""
    return "at the beginning" in rules and not unknown_sentences(rules, PHRASEBOOK)


def relate(moves: Sequence[Move]) -> Iterator[Relation]:
    by_span = {(move.start, move.length): move for move in moves}
    for whole in moves:
        for count in range(2, MOST_PARTS + 1):
            step = whole.length / count
            parts = [move for n in range(count) if (move := by_span.get((whole.start + n * step, step)))]
            if len(parts) == count:
                ups, downs = [part.up for part in parts], [part.up.opposite for part in parts]
                yield relation_among(Kind.AT_LEAST_ONE, [*downs, whole.up], _explain("up", count))
                yield relation_among(Kind.AT_LEAST_ONE, [*ups, whole.up.opposite], _explain("down", count))


def _explain(way: str, count: int) -> str:
    return (
        f"{count} windows make up the longer one, so a price that goes {way} in each is {way} over the whole."
    )


READER = Reader("directions", read, relate, allows=("time", "start"), phrasebook=PHRASEBOOK)
