"""Stores what the fast pass has seen, so that the pass itself never waits for the database."""

import threading
from enum import Enum

from agents.arbitrage.solver import ImpossibleRelations
from agents.marketdata import catalogue, opportunities, trust
from agents.marketdata.opportunities import Sighting
from agents.marketdata.watcher.shares import Share
from agents.models import StoredFeed
from agents.platform import clock, events
from agents.relations.relation import Basis


class _End(Enum):
    CLOSED = "Its prices are back in line."
    LAPSED = "Nobody saw it end."
    LEFT = "Another watcher has taken its group."


_States = dict[str, list[Sighting | _End]]


class Writer:
    """One thread notes each group's states, and another takes them and writes them, in order.

    Every opening and closing is kept, however brief. Of the changes in between, only the last is.
    """

    def __init__(self, stored: StoredFeed) -> None:
        self.stored = stored
        self.has_news = threading.Event()
        # By group: why its relations cannot all hold.
        self.impossible: dict[str, ImpossibleRelations] = {}
        self._lock = threading.Lock()
        self._noted: _States = {}
        self._taken: _States = {}
        self._written: dict[str, Sighting] = {}

    def note(self, key: str, sighting: Sighting | None) -> None:
        self._note(key, sighting or _End.CLOSED)

    def lapse(self, key: str) -> None:
        self._note(key, _End.LAPSED)

    def leave(self, key: str) -> None:
        self._note(key, _End.LEFT)

    def take(self) -> None:
        """Set aside what has been noted, unless what was last taken has yet to be written."""
        with self._lock:
            if not self._taken:
                self._taken, self._noted = self._noted, {}
                self.has_news.clear()

    def write(self) -> None:
        """Store what was taken. After a database error, the next call goes on from there."""
        while self._taken:
            states = {key: each[0] for key, each in self._taken.items()}
            self._write(states)
            self._taken = {key: each[1:] for key, each in self._taken.items() if len(each) > 1}
        while self.impossible:
            _, error = self.impossible.popitem()
            keys = [relation.key for relation in error.relations if relation.basis is not Basis.VENUE]
            rows = self.stored.relations.filter(key__in=keys)
            trust.suspend(self.stored, rows, str(error), events.Level.ALARM)

    def confirm(self, share: Share) -> None:
        """Mark the share's opportunities as still seen, and undo what an earlier watcher of it has left."""
        current = self.stored.opportunities.current()
        stored = set(filter(share.owns, current.values_list("group_key", flat=True)))
        if unseen := [key for key in stored if key not in self._written and key not in self._noted]:
            opportunities.lapse(self.stored, unseen)
        lost = {key: each for key, each in self._written.items() if key not in stored and share.owns(key)}
        opportunities.record(self.stored, lost)
        for keys in catalogue.batches(self._written):
            current.filter(group_key__in=keys).update(last_seen_at=clock.now())

    def _note(self, key: str, state: Sighting | _End) -> None:
        with self._lock:
            states = self._noted.setdefault(key, [])
            if len(states) > 1 and all(isinstance(each, Sighting) for each in (*states[-2:], state)):
                states.pop()
            states.append(state)
            self.has_news.set()

    def _write(self, states: dict[str, Sighting | _End]) -> None:
        seen = {key: state for key, state in states.items() if isinstance(state, Sighting)}
        closed = dict.fromkeys(key for key, state in states.items() if state is _End.CLOSED)
        opportunities.record(self.stored, {**seen, **closed})
        if lapsed := [key for key, state in states.items() if state is _End.LAPSED]:
            opportunities.lapse(self.stored, lapsed)
        for key in states:
            self._written.pop(key, None)
        self._written |= seen
