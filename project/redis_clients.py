"""How Celery and Channels reach Redis.

Without an address no desk is running, so nobody is listening. The first sweep of the next one finds
any work in the database.
"""

import ssl
from typing import Any
from urllib.parse import urlsplit


def broker_url(redis_url: str | None) -> str:
    return redis_url or "memory://"


def broker_tls(redis_url: str | None) -> dict[str, Any] | None:
    """TLS options that make Celery verify Redis's certificate. By default it accepts any."""
    is_tls = urlsplit(redis_url or "").scheme == "rediss"
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True} if is_tls else None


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
