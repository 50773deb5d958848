"""A page's WebSocket: it is told what changed, and sends the regions that now render differently."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, QueryDict
from django.urls import Resolver404, resolve
from django.utils import timezone, translation

from agents.errors import Forbidden, NotFound
from agents.platform import clock, events
from dashboard import shell
from dashboard.addresses import addressed_to
from dashboard.page import Page
from dashboard.regions import Region
from dashboard.view_state import ViewState, whole_number, zone_of

logger = logging.getLogger(__name__)

# A page is drawn this long after a change, together with those that followed it. An approval is followed by
# orders, and drawing each step would take the processor from them.
PAUSE_SECONDS = 0.25
# But these wait for a person, so the page of their agent is drawn at once.
AT_ONCE = ("trade.pending", "trade.needs_attention")
# A page hears from the server at least this often, and takes a longer silence for a lost socket.
PULSE_SECONDS = 10
# Redis may lose a message, and a process that dies sends none, so each pulse checks every region. With so
# many pages open that this would keep the server busy, each does so less often.
SWEEPS_A_SECOND = 4
# The close code that tells the page to load again, because its user may no longer see it.
SHUT_OUT = 4403
# One thread draws all pages in turn. Inboxes have another, so that a card never waits behind charts.
_FAST_LANE = ThreadPoolExecutor(1, thread_name_prefix="inboxes")


class PageConsumer(AsyncJsonWebsocketConsumer):
    groups = [events.GROUP]
    pusher: asyncio.Task[None] | None = None
    open_pages = 0

    async def connect(self) -> None:
        asked = QueryDict(self.scope["query_string"])
        address = urlsplit(asked.get("page", ""))
        self.agent_id = whole_number(asked.get("agent", ""))
        self.language = asked.get("language", "")
        self.query = QueryDict(address.query)
        self.regions: tuple[Region, ...] = shell.REGIONS
        self.arguments: dict[str, Any] = {}
        with suppress(Resolver404):
            match = resolve(unquote(address.path))
            # A view that renders a Page itself names it in its `page` attribute.
            if isinstance(page := getattr(match.func, "page", match.func), Page):
                self.regions, self.arguments = (*shell.REGIONS, *page.regions), match.kwargs
        self.sent: dict[str, str] = {}
        self.stale: set[Region] = set()
        self.woken, self.hurried = asyncio.Event(), asyncio.Event()
        await self.accept()
        self.pusher = asyncio.create_task(self.keep_pushing())

    async def disconnect(self, code: int) -> None:
        if self.pusher:
            self.pusher.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **_: Any) -> None:
        """Redraw on any message from the page, which sends one after each of its user's actions."""
        self.stale.update(self.regions)
        self.woken.set()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first go to the one thread that draws, where a handshake can wait until it times out.
        await getattr(self, get_handler_name(message))(message)

    async def desk_changed(self, message: dict[str, Any]) -> None:
        """Mark the regions that a change affects as stale.

        What other agents do waits for the next push, or each of their trades would redraw every page.
        """
        touched = [region for region in self.regions if region.follows(message["kind"])]
        if message.get("agent") not in (None, self.agent_id):
            self.stale.update(region for region in touched if region.all_agents)
        elif touched:
            self.stale.update(touched)
            self.woken.set()
            if message["kind"] in AT_ONCE:
                self.hurried.set()

    async def keep_pushing(self) -> None:
        PageConsumer.open_pages += 1
        try:
            await self._push_until_shut_out()
        except (NotFound, Forbidden):
            await self.close(SHUT_OUT)
        except Exception:
            # The page must not pass for current. It shows its banner, and connects again.
            logger.exception("Could not draw a live page")
            await self.close()
        finally:
            PageConsumer.open_pages -= 1

    async def _push_until_shut_out(self) -> None:
        now, pulse_at, sweep_at = asyncio.get_running_loop().time, 0.0, 0.0
        while True:
            if pulsing := now() >= pulse_at:
                pulse_at = now() + PULSE_SECONDS
            if pulsing and now() >= sweep_at:
                self.stale.update(self.regions)
                sweep_at = now() + self.open_pages / SWEEPS_A_SECOND
            stale = self._take_stale(everything=pulsing)
            changed = await self._draw_in_turn(stale)
            # A pulse that fell due while the page waited for its turn must not wait for another.
            if changed or pulsing or now() >= pulse_at:
                await self.send_json({"regions": changed, "now": clock.now().isoformat()})
            with suppress(TimeoutError):
                async with asyncio.timeout_at(pulse_at):
                    await self.woken.wait()
                    async with asyncio.timeout(PAUSE_SECONDS):
                        await self.hurried.wait()

    def _take_stale(self, *, everything: bool) -> set[Region]:
        """Take the stale regions that are to be drawn next.

        In a hurry, the region with the cards goes ahead, and the others follow without a pause.
        """
        ahead = {region for region in self.stale if region.goes_first}
        if self.hurried.is_set() and ahead and ahead != self.stale and not everything:
            self.stale -= ahead
            return ahead
        stale, self.stale = self.stale, set()
        self.woken.clear()
        self.hurried.clear()
        return stale

    async def _draw_in_turn(self, regions: set[Region]) -> dict[str, str]:
        lane = _FAST_LANE if any(region.goes_first for region in regions) else None
        return await database_sync_to_async(self._draw, thread_sensitive=not lane, executor=lane)(regions)

    def _draw(self, regions: set[Region]) -> dict[str, str]:
        view = ViewState(self._user(), self.agent_id, self.arguments, self.query)
        if (view.agent.pk if view.chosen else None) != self.agent_id:
            raise NotFound("The page's agent is no longer the one to show.")
        with (
            timezone.override(zone_of(self.scope["cookies"])),
            translation.override(self._language()),
            addressed_to(self.agent_id),
        ):
            drawn = {region.name: str(region.render(view)) for region in regions}
        changed = {name: html for name, html in drawn.items() if self.sent.get(name) != html}
        self.sent |= changed
        return changed

    def _user(self) -> User:
        """Load the user again, so that a logout, a new password or a removal ends the socket."""
        request = HttpRequest()
        request.session = SessionStore(self.scope["cookies"].get(settings.SESSION_COOKIE_NAME))
        user = auth.get_user(request)
        if not isinstance(user, User):
            raise Forbidden("Nobody is logged in.")
        return user

    def _language(self) -> str:
        try:
            return translation.get_supported_language_variant(self.language)
        except LookupError:
            return settings.LANGUAGE_CODE
