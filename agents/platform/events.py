"""The event log, and the notifications that refresh open pages."""

import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from channels_redis.pubsub import RedisPubSubChannelLayer
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from redis import RedisError

from agents import log_context, messages
from agents.models import Agent, AgentEvent, Trade
from agents.platform import bus, clock

logger = logging.getLogger(__name__)

# Every page's socket joins this Channels group. Its messages carry ids, never content.
GROUP = "desk"

Level = AgentEvent.Level


def record(
    agent: Agent | None,
    kind: str,
    message: str,
    *,
    level: AgentEvent.Level = Level.INFO,
    trade: Trade | None = None,
    actor: User | None = None,
) -> None:
    AgentEvent.objects.create(
        agent=agent, kind=kind, level=level, message=message, trade=trade, actor=actor, created_at=clock.now()
    )
    transaction.on_commit(lambda: _log(agent, kind, message, trade))
    announce(agent, kind, trade=trade)


def announce(agent: Agent | None, kind: str, *, trade: Trade | None = None) -> None:
    """Tell open pages of a change, once it is committed, without adding to the log."""
    ids = {"agent": agent.pk if agent else None, "trade": trade.pk if trade else None}
    transaction.on_commit(lambda: _publish({"type": "desk.changed", "kind": kind, **ids}), robust=True)


def _log(agent: Agent | None, kind: str, message: str, trade: Trade | None) -> None:
    with log_context.about(agent=agent.pk if agent else None, trade=trade.pk if trade else None):
        logger.info("%s", messages.in_english(message), extra={"event": kind})


def _publish(message: dict[str, object]) -> None:
    layer = get_channel_layer()
    try:
        if isinstance(layer, RedisPubSubChannelLayer) and settings.REDIS_URL:
            # Outside an event loop, the layer's own send makes a thread, a loop and a connection each time.
            bus.publish(f"asgi__group__{GROUP}", layer.serialize(message))
        elif layer:
            async_to_sync(layer.group_send)(GROUP, message)
    except (RedisError, OSError) as error:
        logger.warning("Could not tell open pages of a change: %s", error)
