"""Finds the relations among a set of markets, from their wording alone."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from agents.markets.market import Event, Market
from agents.relations.claims import Mention, Reader, Reading
from agents.relations.phrasebook import account_for
from agents.relations.readers import READERS
from agents.relations.relation import Relation
from agents.relations.verification import with_accounts

logger = logging.getLogger(__name__)

# Several times the longest seen on the venue. Anything longer is not read.
LONGEST_QUESTION = 500
LONGEST_RULES = 20_000

_BY_NAME = {reader.name: reader for row in READERS for reader in row}

# Gives at least the markets that have these ids.
LookUp = Callable[[list[str]], Mapping[str, Market]]


class _Read(NamedTuple):
    wording: int
    readings: tuple[tuple[str, Reading], ...]


class _Related(NamedTuple):
    # Each with its market's wording, since a new sentence can leave the reading as it was.
    readings: list[tuple[Reading, int]]
    by_key: dict[str, Relation]


class Discovery:
    """Finds relations again and again in a changing catalogue, reading only what is new or reworded."""

    def __init__(self) -> None:
        self._read: dict[str, _Read] = {}
        self._related: dict[tuple[str, Hashable], _Related] = {}

    def relations(self, markets: Iterable[Market]) -> list[Relation]:
        """The relations among exactly these markets, whatever their order."""
        by_id = {market.id: market for market in markets}
        self.forget(self._read.keys() - by_id.keys())
        self.read(by_id.values())
        return self.relate(lambda ids: by_id)

    def read(self, markets: Iterable[Market]) -> None:
        """Add markets, or take in their new wording. Their text is not kept."""
        for market in markets:
            wording, known = _wording(market), self._read.get(market.id)
            if known is None or known.wording != wording:
                self._read[market.id] = _Read(wording, _readings(market))

    def forget(self, market_ids: Iterable[str]) -> None:
        for id in market_ids:
            self._read.pop(id, None)

    def relate(self, look_up: LookUp) -> list[Relation]:
        """The relations among the markets that were read. Those in new ones are looked up for their text."""
        topics: defaultdict[tuple[str, Hashable], list[tuple[Reading, int]]] = defaultdict(list)
        for _, read in sorted(self._read.items()):
            for reader, reading in read.readings:
                topics[reader, reading.subject].append((reading, read.wording))
        self._related = {
            topic: self._relate(topic, readings, look_up)
            for topic, readings in topics.items()
            if len(readings) > 1
        }
        found: dict[str, Relation] = {}
        # The venue's relations go first, so that they win over a reader's that say the same.
        for topic in sorted(self._related, key=lambda topic: bool(topic[0])):
            for key, relation in self._related[topic].by_key.items():
                if key not in found or (relation.verified and not found[key].verified):
                    found[key] = relation
        return list(found.values())

    def _relate(
        self, topic: tuple[str, Hashable], readings: list[tuple[Reading, int]], look_up: LookUp
    ) -> _Related:
        known, reader = self._related.get(topic), _BY_NAME[topic[0]]
        if known and known.readings == readings:
            return known
        if reader.most_readings and len(readings) > reader.most_readings:
            return _Related(readings, {})
        given: list[Any] = [reading for reading, _ in readings]
        if isinstance(given[0], Mention):
            ids = [mention.market for mention in given]
            given = list(map(look_up(ids).__getitem__, ids))
        relations = list(reader.relate(given))
        if reader.name and relations:
            ids = list(dict.fromkeys(id for relation in relations for id in relation.markets))
            markets = look_up(ids)
            accounts = {id: account_for(markets[id], reader.phrasebook) for id in ids}
            relations = [
                with_accounts(relation, reader.name, [accounts[id] for id in relation.markets])
                for relation in relations
            ]
        return _Related(readings, {relation.key: relation for relation in relations})


def discover(markets: Iterable[Market]) -> list[Relation]:
    return Discovery().relations(markets)


def _readings(market: Market) -> tuple[tuple[str, Reading], ...]:
    try:
        if _is_readable(market):
            return _read_by_all(market)
    except Exception:
        logger.exception("Reading the rules of market %s failed", market.id)
    # All that is left to go by is the venue's own grouping.
    return _read_by_all(
        Market(id=market.id, event=Event(""), question="", neg_risk_group=market.neg_risk_group)
    )


def _read_by_all(market: Market) -> tuple[tuple[str, Reading], ...]:
    return tuple(reading for row in READERS for reading in _first_understood(row, market))


def _is_readable(market: Market) -> bool:
    names = (market.question, market.title, market.event.title, *market.labels)
    return (
        len(market.rules) <= LONGEST_RULES
        and max(map(len, names)) <= LONGEST_QUESTION
        and all(2000 <= day.year <= 3000 for day in (market.created_at, market.ends_at) if day)
    )


def _first_understood(row: Iterable[Reader[Any]], market: Market) -> list[tuple[str, Reading]]:
    for reader in row:
        if readings := reader.read(market):
            return [(reader.name, reading) for reading in readings]
    return []


def _wording(market: Market) -> int:
    """A hash of all that a reader looks at. Prices and results are no part of it."""
    return hash(
        (
            (market.question, market.rules, market.title, market.labels, market.resolution_source),
            (market.event.id, market.event.slug, market.event.title, market.event.augmented),
            (market.neg_risk_group, market.neg_risk_other, market.sports_type),
            (market.created_at, market.opened_at, market.ends_at, market.game_starts_at),
        )
    )
