"""Prometheus metrics. All are read from the database and Redis, so every web server gives the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, SupportsFloat

import redis
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from redis.backoff import NoBackoff
from redis.retry import Retry
from rest_framework.request import Request
from rest_framework.views import APIView

from agents.access import permissions
from agents.access.permissions import Role
from agents.models import Agent, Fill, Heartbeat, ScheduledJob, StoredFeed, Trade, TradeStatus
from agents.ops import health
from agents.platform import clock
from agents.portfolio import capture, metrics
from agents.risk import halts

QUEUES = ("orders", "cycles", "slow", "models")
AGENT = ("agent", "feed", "funds")

Samples = Mapping[tuple[str, ...], SupportsFloat]


class MetricsView(APIView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        assert isinstance(request.user, User)
        permissions.require_role(request.user, Role.ADMIN, "read the metrics")
        return HttpResponse(generate_latest(DeskCollector()), content_type=CONTENT_TYPE_LATEST)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Ignore the Accept header, as a scraper need not accept the JSON of a refusal."""
        return super().perform_content_negotiation(request, force=True)


class DeskCollector(Collector):
    def collect(self) -> Iterable[Metric]:
        agents = {
            (agent.name, str(agent.feed), agent.funds): agent
            for agent in Agent.objects.select_related("feed")
        }
        return [
            *_processes(),
            *_feeds(),
            *_cycles(agents),
            *_money(agents),
            *_trading(agents),
            *_capture(agents),
        ]


def _processes() -> Iterator[Metric]:
    yield _gauge("healthy", "1 while /healthz answers 200.", (), {(): not health.problems()})
    yield _gauge("halted", "1 while the kill switch is on.", (), {(): bool(halts.why_desk_halted())})
    beats = _ages(Heartbeat.objects.values_list("name", "seen_at"))
    yield _gauge("heartbeat_age_seconds", "Since a process was last seen at work.", ["process"], beats)
    done = _ages(ScheduledJob.objects.values_list("name", "done_at"))
    yield _gauge("upkeep_age_seconds", "Since the backup or the pruning last succeeded.", ["duty"], done)
    yield _gauge("queue_depth", "Tasks waiting in Redis.", ["queue"], _queue_depths())


def _feeds() -> Iterator[Metric]:
    feeds = {str(feed): feed for feed in StoredFeed.objects.in_use()}
    ages = _ages((name, feed.books_read_at) for name, feed in feeds.items())
    yield _gauge("feed_age_seconds", "Since the watcher last had a feed's books.", ["feed"], ages)
    out_of_line: Samples = {(name,): feed.opportunities.current().count() for name, feed in feeds.items()}
    yield _gauge("opportunities", "Groups whose prices are out of line.", ["feed"], out_of_line)


def _cycles(agents: Mapping[tuple[str, str, str], Agent]) -> Iterator[Metric]:
    counts: Samples = {key: agent.cycles for key, agent in agents.items()}
    yield _family(CounterMetricFamily, "cycles", "Cycles run.", AGENT, counts)
    seconds: Samples = {
        key: sum(step["ms"] for step in agent.last_run.get("path", ())) / 1000
        for key, agent in agents.items()
        if agent.last_run.get("command") == "cycle"
    }
    yield _gauge("cycle_seconds", "Time in the nodes of the latest cycle.", AGENT, seconds)


def _money(agents: Mapping[tuple[str, str, str], Agent]) -> Iterator[Metric]:
    of = {key: metrics.of(agent) for key, agent in agents.items()}
    exposure: Samples = {key: each.invested + each.reserved_cash for key, each in of.items()}
    yield _gauge("exposure_dollars", "Cash that is invested or reserved.", AGENT, exposure)
    yield _gauge("free_dollars", "Cash that is free.", AGENT, {key: of[key].free_cash for key in of})
    profit: Samples = {key: each.total_profit for key, each in of.items()}
    yield _gauge("profit_dollars", "Realised and unrealised profit.", AGENT, profit)
    gaps: Samples = {key: len(agent.differences) for key, agent in agents.items()}
    yield _gauge("differences", "Assets on which the ledger and the venue disagree.", AGENT, gaps)


def _trading(agents: Mapping[tuple[str, str, str], Agent]) -> Iterator[Metric]:
    def by_status(rows: QuerySet[Any], agent_column: str, statuses: Iterable[str]) -> Samples:
        grouped = rows.order_by().values_list(agent_column, "status").annotate(Count("pk"))
        counts = Counter({(agent, status): count for agent, status, count in grouped})
        return {
            (*key, status): counts[each.pk, status] for status in statuses for key, each in agents.items()
        }

    labels = (*AGENT, "status")
    yield _gauge("trades", "Trades.", labels, by_status(Trade.objects.all(), "agent", TradeStatus.values))
    fills = by_status(Fill.objects.all(), "order__trade__agent", Fill.Status.values)
    yield _gauge("fills", "Fills, which are matched, and then confirmed or failed.", labels, fills)


def _capture(agents: Mapping[tuple[str, str, str], Agent]) -> Iterator[Metric]:
    of = {key: capture.recent(agent) for key, agent in agents.items() if agent.is_running}
    shares: Samples = {
        key: share for key, some in of.items() if (share := capture.share_caught(some)) is not None
    }
    yield _gauge("caught_ratio", "Of recent opportunities not passed over, the share filled.", AGENT, shares)
    counts: Samples = {
        (*key, outcome): count
        for key, some in of.items()
        for outcome, count in capture.outcomes(some).items()
    }
    yield _gauge("outcomes", "What came of recent opportunities.", (*AGENT, "outcome"), counts)
    seconds: Samples = {
        (*key, stage, str(share)): span.total_seconds()
        for key, some in of.items()
        for share in (0.5, 0.95)
        for stage, span in capture.quantile(some, share).items()
    }
    yield _gauge("stage_seconds", "From seeing one to filling it.", (*AGENT, "stage", "quantile"), seconds)


def _queue_depths() -> Samples:
    """Each queue's length. No samples while Redis is down, as a zero would mislead."""
    if not settings.REDIS_URL:
        return {}
    try:
        with redis.from_url(settings.REDIS_URL, socket_timeout=2, retry=Retry(NoBackoff(), 0)) as client:
            return {(queue,): client.llen(queue) for queue in QUEUES}
    except redis.RedisError:
        return {}


def _ages(times: Iterable[tuple[str, datetime | None]]) -> Samples:
    return {(name,): (clock.now() - time).total_seconds() for name, time in times if time}


def _gauge(name: str, meaning: str, labels: Iterable[str], samples: Samples) -> Metric:
    return _family(GaugeMetricFamily, name, meaning, labels, samples)


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    labels: Iterable[str],
    samples: Samples,
) -> Metric:
    family = kind(f"dutchbook_{name}", meaning, labels=list(labels))
    for values, figure in samples.items():
        family.add_metric(values, float(figure))
    return family
