"""Whether the desk's processes and feeds are at work. These sentences are shown without a login."""

from datetime import timedelta

from agents.desk import clock
from agents.models import Agent, Heartbeat, StoredFeed

SILENCE = timedelta(seconds=30)
FEED_SILENCE = timedelta(minutes=2)
# These beat when one of beat's sweeps reaches them, which tests Redis and their queue as well.
SWEPT = {"cycles": "The cycles worker", "orders": "The orders worker", "slow": "The slow worker"}
PROCESSES = {"watcher": "The watcher", "beat": "Beat", **SWEPT, "models": "The models worker"}


def beat(name: str) -> None:
    if not Heartbeat.objects.filter(name=name).update(seen_at=clock.now()):
        Heartbeat.objects.get_or_create(name=name, defaults={"seen_at": clock.now()})


def forget() -> None:
    """Drop the last run's heartbeats, so that a desk that is starting does not look ready."""
    Heartbeat.objects.all().delete()


def is_alive(name: str) -> bool:
    return Heartbeat.objects.filter(name=name, seen_at__gt=clock.now() - SILENCE).exists()


def problems() -> list[str]:
    return [*process_problems(), *feed_problems()]


def process_problems() -> list[str]:
    alive = set(Heartbeat.objects.filter(seen_at__gt=clock.now() - SILENCE).values_list("name", flat=True))
    silent = {name: f"{who} is not running." for name, who in PROCESSES.items() if name not in alive}
    if not alive & SWEPT.keys():
        silent = {name: problem for name, problem in silent.items() if name not in SWEPT}
        if "beat" in alive:
            silent["redis"] = "No task gets through: Redis or the workers are not running."
    return list(silent.values())


def feed_problems() -> list[str]:
    return sorted({f"The {feed.kind} feed gives no prices." for feed in feeds_in_use() if _is_silent(feed)})


def feeds_in_use() -> list[StoredFeed]:
    employed = Agent.objects.exclude(lifecycle=Agent.Lifecycle.STOPPED)
    return list(StoredFeed.objects.filter(pk__in=employed.values("feed")))


def _is_silent(feed: StoredFeed) -> bool:
    """A feed that has no related markets has no books to read, and is not at fault."""
    overdue = clock.now() - (feed.books_read_at or feed.created_at) > FEED_SILENCE
    return overdue and bool(feed.problem or feed.coverage.get("books"))
