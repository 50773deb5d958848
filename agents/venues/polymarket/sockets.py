"""Opens as many sockets as the markets need and the venue allows, the likeliest markets' first."""

import asyncio
import logging
import random
import resource
import time
import urllib.request
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx
from picows import ws_connect

from agents.venues.polymarket.public_api import USER_AGENT
from agents.venues.polymarket.shard import Shard, Shared

logger = logging.getLogger(__name__)

LARGEST_FRAME = 2**25
# In bytes: one TLS record. The usual buffers would take half a megabyte a socket.
TLS_BUFFER = 17_000
MOST_CONNECTING = 32
# In seconds: the longest wait before connecting again, and how long a socket must last to count as sound.
LONGEST_BACKOFF = 60
CONNECTING = 10
# The most open files that macOS grants, and how many are left for the database and the like.
OPEN_FILES = 10_240
SPARE_FILES = 128


class Sockets:
    def __init__(self, address: str, shared: Shared) -> None:
        # Replaced and never changed, as other threads read it.
        self.open: tuple[Shard, ...] = ()
        # Whether markets are waiting for a socket that could not be had.
        self.is_short = False
        self._address, self._shared = address, shared
        self._waiting: deque[Mapping[str, str]] = deque()
        self._wanted = asyncio.Event()
        self._failure = ""
        self._most = _raise_open_files_limit() - SPARE_FILES
        self._options: dict[str, Any] = {"proxy": _proxy_for(address), "max_frame_size": LARGEST_FRAME}
        if address.startswith("wss"):
            self._options |= {"ssl_context": httpx.create_ssl_context()}
            self._options |= {"ssl_incoming_bio_size": TLS_BUFFER, "ssl_outgoing_bio_size": TLS_BUFFER}

    def assign(self, shards: Sequence[Shard], packed: Sequence[Mapping[str, str]]) -> None:
        """Follow a packing that was made for `shards`. Some may have closed since, and others opened."""
        planned = dict(zip(shards, packed, strict=False))
        unserved = [planned[shard] for shard in set(shards).difference(self.open)]
        self._waiting = deque(filter(None, [*unserved, *packed[len(shards) :]]))
        for shard in self.open:
            shard.follow(planned[shard] if shard in planned else self._next())
            if not (shard.markets or shard.announces):
                self._drop(shard)
        self._wanted.set()

    def close(self) -> None:
        for shard in self.open:
            self._drop(shard)

    async def keep_open(self) -> None:
        """Connect ever more at once while that works. After a failure, wait, and try a single socket."""
        at_once, backoff, failed_at, open_then = 1, 0.0, 0.0, 0
        while True:
            if self._failure:
                is_new = len(self.open) > open_then or time.monotonic() - failed_at > 2 * LONGEST_BACKOFF
                backoff = min(2 * backoff, LONGEST_BACKOFF) if backoff and not is_new else self._first_wait
                logger.warning(
                    "A market socket failed, with %d open. Books without one are polled: %s",
                    *(len(self.open), self._failure),
                )
                at_once, failed_at, open_then, self.is_short = 1, time.monotonic(), len(self.open), True
                await asyncio.sleep(backoff * random.uniform(0.5, 1))
                self._failure = ""
            if self._waiting:
                await asyncio.gather(*(self._connect() for _ in range(min(at_once, len(self._waiting)))))
                at_once = min(2 * at_once, MOST_CONNECTING)
            else:
                self.is_short = False
                self._wanted.clear()
                await self._wanted.wait()

    @property
    def _first_wait(self) -> float:
        return self._shared.timing.reconnect

    async def _connect(self) -> None:
        if len(self.open) >= self._most:
            self._failure = "this process may open no more files (see `ulimit -n`)"
            return
        shard = Shard(self._shared, self._closed)
        try:
            async with asyncio.timeout(CONNECTING):
                transport, _ = await ws_connect(
                    lambda: shard, self._address, extra_headers={"User-Agent": USER_AGENT}, **self._options
                )
        except Exception as error:
            self._failure = str(error) or type(error).__name__
            return
        if transport.is_disconnected:
            self._failure = shard.failure
        elif self._waiting:
            shard.announces = not any(other.announces for other in self.open)
            self.open += (shard,)
            shard.follow(self._next())
        else:
            shard.close()

    def _next(self) -> Mapping[str, str]:
        return self._waiting.popleft() if self._waiting else {}

    def _drop(self, shard: Shard) -> None:
        self.open = tuple(other for other in self.open if other is not shard)
        shard.close()

    def _closed(self, shard: Shard) -> None:
        if shard in self.open:
            self.open = tuple(other for other in self.open if other is not shard)
            if shard.markets:
                self._waiting.appendleft(shard.markets)
            if time.monotonic() - shard.opened_at < LONGEST_BACKOFF:
                self._failure = shard.failure
            else:
                logger.info("A market socket is being replaced: %s", shard.failure)
            self._wanted.set()


def _raise_open_files_limit() -> int:
    """Returns the limit. The usual 1,024 is fewer than the whole venue has sockets."""
    soft, hard = (OPEN_FILES if n == resource.RLIM_INFINITY else n for n in _open_files())
    if soft < (wanted := min(hard, OPEN_FILES)):
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, _open_files()[1]))
            return wanted
    return soft


def _open_files() -> tuple[int, int]:
    return resource.getrlimit(resource.RLIMIT_NOFILE)


def _proxy_for(address: str) -> str | None:
    """The proxy that the environment names, as for every other connection to the venue."""
    parts, proxies = urlsplit(address), urllib.request.getproxies()
    if urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxies.get(parts.scheme) or proxies.get(parts.scheme.replace("ws", "http")) or proxies.get("all")
