"""Whether the desk's database, processes, feeds, cycles and trades are at work."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

import redis
from django.conf import settings
from django.db import Error, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop
from redis.backoff import NoBackoff
from redis.retry import Retry

from agents.messages.chat import Chat
from agents.messages.health import Database, Health
from agents.models import Agent, Failure, Heartbeat, StoredFeed, Trade
from agents.platform import clock, database
from agents.platform.failures import Kind

SILENCE = timedelta(seconds=30)
# A heartbeat that is this late may mean that nobody can write.
LATE = timedelta(seconds=10)
FEED_SILENCE = timedelta(minutes=2)
FAILURES_IN_A_ROW = 3

DATABASE, REDIS = "database", "redis"
# These beat when one of beat's sweeps reaches them, which tests Redis and their queue as well.
SWEPT = {
    "cycles": gettext_noop("The cycles worker"),
    "orders": gettext_noop("The orders worker"),
    "slow": gettext_noop("The slow worker"),
}
PROCESSES = {
    "watcher": gettext_noop("The watcher"),
    "beat": gettext_noop("Beat"),
    **SWEPT,
    "models": gettext_noop("The models worker"),
}
if settings.TELEGRAM_TOKEN:
    PROCESSES["chat"] = gettext_noop("The chat bot")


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
    """List what is wrong now. A database that cannot be used hides all else, so it is listed alone."""
    try:
        with database.impatient():
            found = process_problems()
            return (
                found
                if is_database_down(found)
                else [*found, *_feed_problems(), *_work_problems(), *_chat_problems()]
            )
    except Error as error:
        return [Problem(DATABASE, database.cause(error))]


def is_database_down(found: list[Problem]) -> bool:
    return any(problem.key == DATABASE for problem in found)


def process_problems() -> list[Problem]:
    ages = {name: clock.now() - seen for name, seen in Heartbeat.objects.values_list("name", "seen_at")}
    if database.is_disk_full():
        return [Problem(DATABASE, Database.FULL())]
    if any(age > LATE for age in ages.values()) and (cause := _why_unwritable()):
        return [Problem(DATABASE, cause)]
    silent = [name for name in PROCESSES if ages.get(name, SILENCE) >= SILENCE]
    if not silent:
        return []
    deaths = dict(Failure.objects.filter(kind=Kind.PROCESS).values_list("subject", "cause"))
    found = {name: deaths.get(name, Health.NOT_RUNNING(process=PROCESSES[name])) for name in silent}
    if SWEPT.keys() <= found.keys():
        if "beat" not in found and settings.REDIS_URL and redis_problem(settings.REDIS_URL):
            found[REDIS] = deaths.get(REDIS, Health.NO_REDIS())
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
            yield Problem(f"{key} catalogue", Health.NO_CATALOGUE(feed=feed.kind), crawls[feed.pk])
        # A feed that has no related markets has no books to read, and is not at fault.
        overdue = clock.now() - (feed.books_read_at or feed.created_at) > FEED_SILENCE
        if overdue and (feed.pk in scans or feed.coverage.get("books")):
            yield Problem(key, Health.NO_PRICES(feed=feed.kind), scans.get(feed.pk, ""))
        elif feed.pk in scans:
            yield Problem(key, Health.SCAN_FAILING(feed=feed.kind), scans[feed.pk])


def _work_problems() -> Iterator[Problem]:
    repeated = Failure.objects.filter(count__gte=FAILURES_IN_A_ROW)
    cycles, trades = (_causes(repeated.filter(kind=kind)) for kind in (Kind.CYCLE, Kind.TRADE))
    for agent in Agent.objects.filter(pk__in=cycles, lifecycle=Agent.Lifecycle.RUNNING):
        yield Problem(f"agent {agent.pk}", Health.CYCLES_FAILING(agent=agent.pk), cycles[agent.pk], agent)
    for trade in Trade.objects.unfinished().filter(pk__in=trades).select_related("agent"):
        yield Problem(f"trade {trade.pk}", Health.TRADE_FAILING(trade=trade), trades[trade.pk], trade.agent)


def _chat_problems() -> Iterator[Problem]:
    if settings.TELEGRAM_TOKEN:
        for failure in Failure.objects.filter(kind=Kind.CHAT, since__lte=clock.now() - FEED_SILENCE):
            yield Problem("telegram", Chat.FAILING(), failure.cause)


def _causes(failures: QuerySet[Failure]) -> dict[int, str]:
    return {int(failure.subject): failure.cause for failure in failures}
