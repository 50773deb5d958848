"""How several watchers divide the groups: each holds a numbered lease, and a hash of each group picks one."""

from dataclasses import dataclass
from datetime import timedelta
from hashlib import blake2b

from agents.models import ScheduledJob
from agents.platform import leases, periodic

MOST_WATCHERS = 16
NAMES = ("watcher", *(f"watcher {number}" for number in range(2, MOST_WATCHERS + 1)))
# How long a dead watcher's groups wait for the others.
LEASE = timedelta(seconds=10)


@dataclass(frozen=True, slots=True)
class Share:
    """The groups of the watcher called `name`, while those called `names` are alive."""

    name: str
    names: tuple[str, ...]

    def owns(self, key: str) -> bool:
        """By rendezvous hashing: when a watcher comes or goes, only its own groups move."""
        if len(self.names) == 1:
            return True
        return self.name == max(self.names, key=lambda name: blake2b(f"{name} {key}".encode()).digest())


WHOLE = Share(NAMES[0], NAMES[:1])


class Seat:
    """A watcher's place among the others."""

    def __init__(self) -> None:
        self._name = ""
        self._lease: leases.Lease | None = None

    def share(self) -> Share | None:
        """Take or renew a lease, and see who else has one. None if all are taken, or this one was lost."""
        if self._lease is None:
            claims = ((name, periodic.claim(name, length=LEASE)) for name in NAMES)
            self._name, self._lease = next((claim for claim in claims if claim[1]), ("", None))
        if self._lease is None:
            return None
        try:
            self._lease.renew()
        except leases.LeaseLost:
            self._lease = None
            return None
        alive = ScheduledJob.objects.filter(name__in=NAMES).exclude(leases.unheld())
        return Share(self._name, tuple(sorted({self._name, *alive.values_list("name", flat=True)})))

    def leave(self) -> None:
        if self._lease:
            self._lease.release()
