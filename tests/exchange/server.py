import asyncio
import importlib
import pkgutil
import socket
import threading
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from agents.venues.polymarket.endpoints import Endpoints
from tests.exchange.addresses import SERVICES, addresses, as_environment
from tests.exchange.faults import Faults
from tests.exchange.markets import Markets


class Seen(NamedTuple):
    route: str
    query: object
    headers: object


class Exchange:
    """Serves each of the venue's services on a loopback port of its own, in one thread. Use it in `with`."""

    def __init__(self):
        self.markets = Markets()
        self.faults = Faults()
        self.requests = []
        # Whether it behaves as the venue's new matching engine, NEX, or as the old one.
        self.nex = False
        self.loop = asyncio.new_event_loop()
        self._errors = []
        self._apps = {name: web.Application(middlewares=[self._intercept]) for name in SERVICES}
        self._sockets = {name: socket.create_server(("127.0.0.1", 0)) for name in SERVICES}
        self._runners = []
        self._thread = threading.Thread(target=self.loop.run_forever, name="exchange", daemon=True)
        self.addresses = addresses({name: held.getsockname()[1] for name, held in self._sockets.items()})
        for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
            if not module.name.startswith("test_"):
                install = getattr(importlib.import_module(f"{__package__}.{module.name}"), "install", None)
                if install:
                    install(self)

    @property
    def endpoints(self):
        return Endpoints(**self.addresses)

    @property
    def environment(self):
        """The variables that point another process here."""
        return as_environment(self.addresses)

    def route(self, service, route, handler):
        """Serve a route, such as "GET /book", with an aiohttp handler. For `install` functions."""
        self._apps[service].router.add_route(*route.split(), handler)

    def seen(self, route):
        return [request for request in self.requests if request.route == route]

    def run(self, coroutine):
        """Run a coroutine in the exchange's thread, and wait for its result."""
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)

    def __enter__(self):
        self._thread.start()
        self.run(self._start())
        return self

    def __exit__(self, *exception):
        self.run(self._stop())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
        # A client would take a bug here for one more 500 from the venue.
        if self._errors:
            raise self._errors[0]

    async def _start(self):
        for name, app in self._apps.items():
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
            self._runners.append(runner)
            await runner.setup()
            await web.SockSite(runner, self._sockets[name]).start()

    async def _stop(self):
        await asyncio.gather(*(runner.cleanup() for runner in self._runners))
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    @web.middleware
    async def _intercept(self, request, handler):
        resource = request.match_info.route.resource
        route = f"{request.method} {resource.canonical if resource else request.path}"
        self.requests.append(Seen(route, request.query, request.headers))
        fault = self.faults.next_for(route)
        try:
            return await (fault(request, lambda: handler(request)) if fault else handler(request))
        except (web.HTTPException, ConnectionError):
            raise
        except Exception as error:
            self._errors.append(error)
            raise
