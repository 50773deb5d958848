"""Tells each channel what is new in the log, and sends the daily summaries.

Each channel keeps its own place in the log, and moves it only after a message has gone. So a lost task
loses nothing, a crash may repeat one message, and a channel that is down catches up in one.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import translation

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.messages.chat import Channel
from agents.messages.health import Upkeep
from agents.models import AgentEvent, AlertChannel, Service, Topic, TradeStatus
from agents.ops.alerts import delivery, summary, text, topics
from agents.ops.alerts.delivery import Recipient
from agents.platform import clock, events

# No transaction stays open this long, so no event can still appear behind one that is this old.
SETTLED = timedelta(minutes=2)
URGENT_INTERVAL = timedelta(seconds=10)
SENDING = timedelta(minutes=1)
DESK_TOPICS = (Topic.PROPOSALS, Topic.ALARMS, Topic.WARNINGS)


def send_due() -> None:
    recipients = [Recipient(_desk_channel(url), url) for url in settings.ALERT_URLS]
    recipients += map(Recipient, AlertChannel.objects.personal())
    for recipient in recipients:
        if recipient.channel.busy_until <= clock.now():
            with translation.override(recipient.language):
                if not _catch_up(recipient):
                    _summarise(recipient)


def send_test(actor: User) -> None:
    """Log a test for the desk's channels. It takes the same way as a real alert, and so tests the worker."""
    permissions.require_role(actor, Role.ADMIN, "test the alerts")
    if not settings.ALERT_URLS:
        raise Refused(Upkeep.NO_CHANNEL())
    events.record(None, topics.DESK_TEST, Upkeep.ALERT_TEST(actor=actor), actor=actor)


def send_own_test(actor: User) -> None:
    """Log a test for the actor's own channels."""
    if not AlertChannel.objects.personal().filter(user=actor).exists():
        raise Refused(Channel.NONE())
    events.record(None, topics.OWN_TEST, Upkeep.ALERT_TEST(actor=actor), actor=actor)


def starting_now() -> dict[str, Any]:
    """The columns of a new channel, which starts from now and not from the desk's first event."""
    return {"cursor": _last_settled_id, "busy_until": clock.now(), "summarised_at": clock.now()}


def _catch_up(recipient: Recipient) -> bool:
    """Send what the channel has not heard, if it is time. Return whether there was such news."""
    channel = recipient.channel
    # Read before the events, so that the cursor never passes one that this round has not seen.
    cursor = max(channel.cursor, _last_settled_id())
    unseen = _unseen(channel)
    news = sorted(filter(_still_matters, unseen), key=_weight, reverse=True)
    if (news and _too_soon(channel, news)) or not (unseen or cursor > channel.cursor):
        return False
    told = [pk for pk in (*channel.told, *(event.pk for event in unseen)) if pk > cursor]
    if news:
        _send(recipient, text.of_events(news), cursor=cursor, told=told)
    else:
        _unchanged(channel).update(cursor=cursor, told=told)
    return bool(news)


def _summarise(recipient: Recipient) -> None:
    if summary.is_due(recipient.channel):
        _send(recipient, summary.for_person(recipient.channel.owner), summarised_at=clock.now())


def _send(recipient: Recipient, alert: text.Alert, **once_sent: Any) -> None:
    """Claim the channel and send, unless another worker has had it since it was read."""
    if not _unchanged(recipient.channel).update(busy_until=clock.now() + SENDING):
        return
    try:
        delivery.deliver(recipient, alert)
    except delivery.Undelivered as error:
        delivery.back_off(recipient, str(error), error.retry_after)
    else:
        AlertChannel.objects.filter(pk=recipient.channel.pk).update(
            sent_at=clock.now(), busy_until=clock.now(), failures=0, **once_sent
        )
    events.announce(None, "alert.tried")


def _unchanged(channel: AlertChannel) -> QuerySet[AlertChannel]:
    return AlertChannel.objects.filter(pk=channel.pk, busy_until=channel.busy_until, sent_at=channel.sent_at)


def _desk_channel(url: str) -> AlertChannel:
    return AlertChannel.objects.get_or_create(key=AlertChannel.key_of(url), defaults=starting_now())[0]


def _last_settled_id() -> int:
    settled = AgentEvent.objects.filter(created_at__lt=clock.now() - SETTLED).order_by("-created_at", "-pk")
    return settled.values_list("pk", flat=True).first() or 0


def _unseen(channel: AlertChannel) -> list[AgentEvent]:
    later = _events_for(channel).filter(pk__gt=channel.cursor).exclude(pk__in=channel.told)
    return list(later.select_related("agent__feed", "trade").defer("trade__quote", "agent__feed__coverage"))


def _events_for(channel: AlertChannel) -> QuerySet[AgentEvent]:
    if channel.user is None:
        return AgentEvent.objects.filter(topics.events_of(DESK_TOPICS) | Q(kind=topics.DESK_TEST))
    chosen = set(channel.preferences.topics)
    if channel.service == Service.TELEGRAM:
        chosen.discard(Topic.PROPOSALS)  # The bot shows each as a card.
    own_test = Q(kind=topics.OWN_TEST, actor=channel.user)
    return permissions.visible_events(channel.user).filter(topics.events_of(chosen) | own_test)


def _still_matters(event: AgentEvent) -> bool:
    """Whether to send an event. A proposal that is no longer pending is left out."""
    return event.kind not in topics.PROPOSALS or (
        event.trade is not None and event.trade.status == TradeStatus.PENDING
    )


def _weight(event: AgentEvent) -> tuple[int, int]:
    return AgentEvent.Level.values.index(event.level), event.pk


def _too_soon(channel: AlertChannel, news: Sequence[AgentEvent]) -> bool:
    urgent = any(event.level == AgentEvent.Level.ALARM or event.kind in topics.TESTS for event in news)
    interval = min(URGENT_INTERVAL, settings.ALERT_INTERVAL) if urgent else settings.ALERT_INTERVAL
    return channel.sent_at is not None and clock.now() < channel.sent_at + interval
