"""Things that go wrong with a route.

A fault is `async def fault(request, proceed)`. It returns the reply; `await proceed()` runs the route.
"""

import asyncio
import math
from collections import defaultdict

from aiohttp import web


class Faults:
    def __init__(self):
        self._waiting = defaultdict(list)

    def add(self, route, fault, times=1):
        """Spoil the next requests to a route, named as in "POST /books". `times=None` spoils them all."""
        self._waiting[route].append([fault, math.inf if times is None else times])

    def clear(self):
        self._waiting.clear()

    def next_for(self, route):
        for entry in self._waiting.get(route, ()):
            if entry[1] > 0:
                entry[1] -= 1
                return entry[0]
        return None


def refuse(status, error="refused", headers=None):
    """The route never runs."""
    return answer({"error": error}, status, headers)


def answer(body, status=200, headers=None):
    async def fault(request, proceed):
        if isinstance(body, bytes):
            return web.Response(body=body, status=status, headers=headers)
        return web.json_response(body, status=status, headers=headers)

    return fault


def delay(seconds):
    async def fault(request, proceed):
        await asyncio.sleep(seconds)
        return await proceed()

    return fault


async def lose_request(request, proceed):
    """The connection breaks, and the route never runs."""
    request.transport.abort()
    return web.Response()


async def lose_reply(request, proceed):
    """The route runs, and then the connection breaks."""
    await proceed()
    return await lose_request(request, proceed)
