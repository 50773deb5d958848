"""Telling people, through Apprise, what in the log needs them.

Each channel keeps its own place in the log, and moves it only after a message has gone. So a lost task
loses nothing, a crash may repeat one message, and a channel that is down catches up in one.
"""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.messages.health import Upkeep
from agents.models import AgentEvent, AlertChannel, TradeStatus
from agents.ops import alert_text
from agents.platform import clock, events, locks

logger = logging.getLogger(__name__)
# Apprise says why a delivery failed, which is useful, but repeats a bad address with its token in it.
logging.getLogger("apprise").addFilter(lambda record: "://" not in record.getMessage())

PROPOSALS = ("trade.pending", "trade.seconding")
# No transaction stays open this long, so no event can still appear behind one that is this old.
SETTLED = timedelta(minutes=2)
URGENT_INTERVAL = timedelta(seconds=10)
SENDING = timedelta(minutes=1)
FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(minutes=5)


def service_of(url: str) -> str:
    """Return an address's scheme, the only part that is safe to show."""
    return url.partition("://")[0]


def send_due() -> None:
    for url in settings.ALERT_URLS:
        _catch_up(url)


def send_test(actor: User) -> None:
    """Log a test alert. It takes the same way as a real one, and so tests the worker too."""
    permissions.require_role(actor, Role.ADMIN, "test the alerts")
    if not settings.ALERT_URLS:
        raise Refused(Upkeep.NO_CHANNEL())
    events.record(None, "alert.test", Upkeep.ALERT_TEST(actor=actor), actor=actor)


def _catch_up(url: str) -> None:
    channel, now = _channel(url), clock.now()
    if channel.busy_until > now:
        return
    # Read before the events, so that the cursor never passes one that this round has not seen.
    cursor = max(channel.cursor, _last_settled_id())
    unseen = _unseen(channel)
    news = sorted(filter(_still_matters, unseen), key=_weight, reverse=True)
    if (news and _too_soon(channel, news)) or not (unseen or cursor > channel.cursor) or not _claim(channel):
        return
    if news and not deliver(url, news):
        wait = min(FIRST_RETRY * 2 ** min(channel.failures, 10), LONGEST_RETRY)
        logger.warning("The %s channel did not take an alert. Trying again in %s.", service_of(url), wait)
        locks.update(channel, failures=channel.failures + 1, busy_until=clock.now() + wait)
    else:
        told = [pk for pk in (*channel.told, *(event.pk for event in unseen)) if pk > cursor]
        sent = {"sent_at": clock.now(), "failures": 0} if news else {}
        locks.update(channel, cursor=cursor, told=told, busy_until=clock.now(), **sent)
    if news:
        events.announce(None, "alert.tried")


def _channel(url: str) -> AlertChannel:
    """Get or create a channel's row. A new one starts from now, not from the desk's first event."""
    defaults = {"cursor": _last_settled_id, "busy_until": clock.now()}
    return AlertChannel.objects.get_or_create(key=AlertChannel.key_of(url), defaults=defaults)[0]


def _last_settled_id() -> int:
    settled = AgentEvent.objects.filter(created_at__lt=clock.now() - SETTLED).order_by("-created_at", "-pk")
    return settled.values_list("pk", flat=True).first() or 0


def _unseen(channel: AlertChannel) -> list[AgentEvent]:
    alerting = Q(kind__in=alert_text.HEADLINES) | Q(level=AgentEvent.Level.ALARM)
    later = AgentEvent.objects.filter(alerting, pk__gt=channel.cursor).exclude(pk__in=channel.told)
    return list(later.select_related("agent__feed", "trade").defer("trade__quote", "agent__feed__coverage"))


def _still_matters(event: AgentEvent) -> bool:
    """Whether to send an event. A proposal that is no longer pending is left out."""
    return event.kind not in PROPOSALS or (
        event.trade is not None and event.trade.status == TradeStatus.PENDING
    )


def _weight(event: AgentEvent) -> tuple[int, int]:
    return AgentEvent.Level.values.index(event.level), event.pk


def _too_soon(channel: AlertChannel, news: Sequence[AgentEvent]) -> bool:
    urgent = any(event.level == AgentEvent.Level.ALARM or event.kind == "alert.test" for event in news)
    interval = min(URGENT_INTERVAL, settings.ALERT_INTERVAL) if urgent else settings.ALERT_INTERVAL
    return channel.sent_at is not None and clock.now() < channel.sent_at + interval


def _claim(channel: AlertChannel) -> bool:
    """Take the channel for sending, unless another worker has had it since it was read."""
    unchanged = AlertChannel.objects.filter(pk=channel.pk, busy_until=channel.busy_until)
    return bool(unchanged.update(busy_until=clock.now() + SENDING))


def deliver(url: str, news: Sequence[AgentEvent]) -> bool:
    import apprise  # It takes a second to load, and most desks' processes never send an alert.

    sender = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Dutchbook", app_desc="Dutchbook"))
    if not sender.add(url):
        logger.warning("Apprise does not understand the %s address in DUTCHBOOK_ALERTS.", service_of(url))
        return False
    kinds = {"alarm": apprise.NotifyType.FAILURE, "warning": apprise.NotifyType.WARNING}
    result = sender.notify(
        title=alert_text.title(news),
        body=alert_text.body(news),
        body_format=apprise.NotifyFormat.TEXT,
        notify_type=kinds.get(news[0].level, apprise.NotifyType.INFO),
    )
    return bool(result)
