"""How Celery and Channels reach Redis.

Without an address no desk is running, so nobody is listening. The first sweep of the next one finds
any work in the database.
"""

from typing import Any


def broker_url(redis_url: str | None) -> str:
    return redis_url or "memory://"


def channel_layers(redis_url: str | None) -> dict[str, Any]:
    if redis_url is None:
        return {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    return {
        "default": {
            # The core layer drops idle sockets under redis-py 8, and needs Lua, which fakeredis lacks.
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [{"address": redis_url, "socket_connect_timeout": 1}]},
        }
    }
