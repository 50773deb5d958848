"""Whether the desk's database, processes, feeds, cycles and trades are at work."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

import redis
from django.conf import settings
from django.db import Error, transaction
from django.db.models import QuerySet
from redis.backoff import NoBackoff
from redis.retry import Retry

from agents.models import Agent, Failure, Heartbeat, StoredFeed, Trade
from agents.models.trades import UNFINISHED
from agents.platform import clock, database
from agents.platform.failures import Kind

SILENCE = timedelta(seconds=30)
# A heartbeat that is this late may mean that nobody can write.
LATE = timedelta(seconds=10)
FEED_SILENCE = timedelta(minutes=2)
FAILURES_IN_A_ROW = 3

DATABASE, REDIS = "database", "redis"
# These beat when one of beat's sweeps reaches them, which tests Redis and their queue as well.
SWEPT = {"cycles": "The cycles worker", "orders": "The orders worker", "slow": "The slow worker"}
PROCESSES = {"watcher": "The watcher", "beat": "Beat", **SWEPT, "models": "The models worker"}


@dataclass(frozen=True, slots=True)
class Problem:
    # The same for as long as the problem lasts.
    key: str
    # Shown without a login.
    summary: str
    # Only for the alarm, which those who may see the agent read.
    detail: str = ""
    agent: Agent | None = None


def forget() -> None:
    """Drop what is known of the last run's processes, so that a desk that is starting does not look ready."""
    Heartbeat.objects.all().delete()
    Failure.objects.filter(kind=Kind.PROCESS).delete()


def is_alive(name: str) -> bool:
    return Heartbeat.objects.filter(name=name, seen_at__gt=clock.now() - SILENCE).exists()


def problems() -> list[Problem]:
    """A database that cannot be used silences everything, so it is then the only problem."""
    try:
        with database.impatient():
            found = process_problems()
            return found if is_database_down(found) else [*found, *_feed_problems(), *_work_problems()]
    except Error as error:
        return [Problem(DATABASE, database.cause(error))]


def is_database_down(found: list[Problem]) -> bool:
    return any(problem.key == DATABASE for problem in found)


def process_problems() -> list[Problem]:
    ages = {name: clock.now() - seen for name, seen in Heartbeat.objects.values_list("name", "seen_at")}
    if database.is_disk_full():
        return [Problem(DATABASE, database.FULL)]
    if any(age > LATE for age in ages.values()) and (cause := _why_unwritable()):
        return [Problem(DATABASE, cause)]
    silent = [name for name in PROCESSES if ages.get(name, SILENCE) >= SILENCE]
    if not silent:
        return []
    deaths = dict(Failure.objects.filter(kind=Kind.PROCESS).values_list("subject", "cause"))
    found = {name: deaths.get(name, f"{PROCESSES[name]} is not running.") for name in silent}
    if SWEPT.keys() <= found.keys():
        if "beat" not in found and settings.REDIS_URL and redis_problem(settings.REDIS_URL):
            found[REDIS] = deaths.get(REDIS, "Redis does not answer, so no task gets through.")
        if found.keys() & {"beat", REDIS}:
            found = {name: text for name, text in found.items() if name not in SWEPT}
    return [Problem(name, text) for name, text in found.items()]


def redis_problem(url: str) -> str:
    try:
        with redis.from_url(url, socket_timeout=3, retry=Retry(NoBackoff(), 0)) as client:
            client.ping()
    except redis.RedisError as error:
        return str(error)
    return ""


def _why_unwritable() -> str:
    try:
        with database.impatient(), transaction.atomic():
            Heartbeat.objects.create(name=DATABASE, seen_at=clock.now()).delete()
    except Error as error:
        return database.cause(error)
    return ""


def _feed_problems() -> Iterator[Problem]:
    lasting = Failure.objects.filter(since__lte=clock.now() - FEED_SILENCE)
    crawls, scans = (_causes(lasting.filter(kind=kind)) for kind in (Kind.CATALOGUE, Kind.SCAN))
    for feed in StoredFeed.objects.in_use():
        key = f"feed {feed.pk}"
        if feed.pk in crawls:
            yield Problem(
                f"{key} catalogue", f"The {feed.kind} feed's catalogue cannot be read.", crawls[feed.pk]
            )
        # A feed that has no related markets has no books to read, and is not at fault.
        overdue = clock.now() - (feed.books_read_at or feed.created_at) > FEED_SILENCE
        if overdue and (feed.pk in scans or feed.coverage.get("books")):
            yield Problem(key, f"The {feed.kind} feed gives no prices.", scans.get(feed.pk, ""))
        elif feed.pk in scans:
            yield Problem(key, f"Scanning the {feed.kind} feed keeps failing.", scans[feed.pk])


def _work_problems() -> Iterator[Problem]:
    repeated = Failure.objects.filter(count__gte=FAILURES_IN_A_ROW)
    cycles, trades = (_causes(repeated.filter(kind=kind)) for kind in (Kind.CYCLE, Kind.TRADE))
    for agent in Agent.objects.filter(pk__in=cycles, lifecycle=Agent.Lifecycle.RUNNING):
        yield Problem(
            f"agent {agent.pk}", f"The cycles of agent {agent.pk} keep failing.", cycles[agent.pk], agent
        )
    for trade in Trade.objects.filter(pk__in=trades, status__in=UNFINISHED).select_related("agent"):
        yield Problem(f"trade {trade.pk}", f"{trade} keeps failing.", trades[trade.pk], trade.agent)


def _causes(failures: QuerySet[Failure]) -> dict[int, str]:
    return {int(failure.subject): failure.cause for failure in failures}
