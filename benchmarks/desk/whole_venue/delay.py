"""The network between the desk and the venue."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit


class Delay:
    """Makes calls half a round trip late, in the order in which they were asked for."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.seconds = 0.0
        self._loop = loop
        self._waiting: deque[tuple[Callable[..., object], tuple[Any, ...]]] = deque()

    def call(self, function: Callable[..., object], *arguments: Any) -> None:
        self._waiting.append((function, arguments))
        if self.seconds:
            self._loop.call_later(self.seconds, self._call_oldest)
        else:
            self._call_oldest()

    async def before(self, address: str, overhear: Callable[[bytes], None]) -> str:
        """Relay to a loopback address, and return the relay's. `overhear` is given what clients send."""
        port = urlsplit(address).port

        async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            behind, ahead = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(self._pipe(reader, ahead, overhear), self._pipe(behind, writer))

        server = await asyncio.start_server(relay, "127.0.0.1", 0)
        return address.replace(f":{port}", f":{server.sockets[0].getsockname()[1]}")

    async def _pipe(
        self,
        source: asyncio.StreamReader,
        sink: asyncio.StreamWriter,
        overhear: Callable[[bytes], None] | None = None,
    ) -> None:
        with suppress(ConnectionError):
            while data := await source.read(2**20):
                if overhear:
                    overhear(data)
                self.call(lambda data: sink.is_closing() or sink.write(data), data)
        self.call(sink.close)

    def _call_oldest(self) -> None:
        function, arguments = self._waiting.popleft()
        function(*arguments)
