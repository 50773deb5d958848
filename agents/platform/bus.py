"""Messages that go straight from one process to another, through Redis. Any of them may be lost."""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Event
from typing import cast

from django.conf import settings
from redis import Redis, RedisError

logger = logging.getLogger(__name__)

# In seconds: how often a listener sees whether it should stop, and how long a question waits for an answer.
TICK, PATIENCE = 0.5, 0.1
_TICKET = 16

Publisher = Callable[[str, bytes], int]


def _to_redis(channel: str, message: bytes) -> int:
    if not settings.REDIS_URL:
        return 0
    try:
        return int(_redis(settings.REDIS_URL).publish(channel, message))
    except RedisError as error:
        logger.warning("Could not send a message to %s: %s", channel, error)
        return 0


_publishers: list[Publisher] = [_to_redis]


def publish(channel: str, message: bytes) -> int:
    """Send a message, and return how many processes were listening."""
    return _publishers[-1](channel, message)


def listen(channel: str, stop: Event) -> Iterator[bytes]:
    """Yield a channel's messages until `stop` is set, listening again whenever Redis comes back."""
    while settings.REDIS_URL and not stop.is_set():
        try:
            with _redis(settings.REDIS_URL).pubsub(ignore_subscribe_messages=True) as subscription:
                subscription.subscribe(channel)
                while not stop.is_set():
                    if message := subscription.get_message(timeout=TICK):
                        yield message["data"]
        except RedisError as error:
            logger.warning("Could not listen to %s: %s", channel, error)
            stop.wait(2 * TICK)


def ask(channel: str, question: bytes) -> bytes:
    """The first answer that is not empty, from those who `answer` this channel. Empty if there is none."""
    ticket = secrets.token_hex(_TICKET // 2).encode()
    for _ in range(publish(channel, ticket + question)):
        try:
            reply = _redis(settings.REDIS_URL).blpop([b"answer:" + ticket], PATIENCE)
        except RedisError:
            break
        if reply is None or reply[1]:
            return cast(bytes, reply[1]) if reply else b""
    return b""


def answer(channel: str, reply_to: Callable[[bytes], bytes], stop: Event) -> None:
    """Answer what is asked on a channel, until `stop` is set."""
    for message in listen(channel, stop):
        key, reply = b"answer:" + message[:_TICKET], reply_to(message[_TICKET:])
        try:
            with _redis(settings.REDIS_URL).pipeline(transaction=False) as commands:
                commands.rpush(key, reply)
                commands.expire(key, 5)
                commands.execute()
        except RedisError as error:
            logger.warning("Could not answer on %s: %s", channel, error)


@contextmanager
def replaced(publisher: Publisher) -> Iterator[None]:
    _publishers.append(publisher)
    try:
        yield
    finally:
        _publishers.pop()


@cache
def _redis(url: str) -> Redis:
    return Redis.from_url(url, socket_connect_timeout=1, socket_timeout=1)
