"""A page is a template and its live regions. The same object serves the request and the socket."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from agents.errors import Forbidden, NotFound
from agents.platform import clock
from dashboard import shell
from dashboard.addresses import address_of, addressed_to
from dashboard.navigation import PLACES, place_of
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState, view_state_of, zone_of


@dataclass(frozen=True)
class Page:
    """A view. Its template extends base.html, and places each region with `{{ regions.NAME }}`."""

    template: str
    regions: tuple[Region, ...] = ()
    # What the template needs outside its regions. It is read once, when the page loads.
    context: Callable[[ViewState], Context] | None = None
    # The URL name of the tab to mark, where that is not the page's own.
    section: str = ""
    # For a page about one thing, such as a trade: the id of its agent, which the page then shows.
    agent_of: Callable[[ViewState], int] | None = None
    needs_agent: bool = True

    def __call__(self, request: HttpRequest, **arguments: Any) -> HttpResponse:
        return self.render(request, arguments=arguments)

    def render(
        self, request: HttpRequest, extra: Context | None = None, *, arguments: Context | None = None
    ) -> HttpResponse:
        """Render the page with `extra` in its context, for a view of your own such as a form's."""
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        view = view_state_of(request, arguments or {})
        with timezone.override(zone_of(request.COOKIES)):
            try:
                if self.agent_of:
                    view.agent_id = self.agent_of(view)
                if self.needs_agent and view.agent_id and view.chosen and view.chosen.pk != view.agent_id:
                    raise NotFound(_("This address names an agent that is not shared with you."))
                page = _NO_AGENT if self.needs_agent and view.chosen is None else self
                response = page._respond(request, view, extra or {})
                if view.chosen and view.chosen.pk == view.agent_id != view.last_agent_id:
                    request.session["agent"] = view.agent_id
                # Someone without an agent has no review, drill or other thing for the address to name.
                response.status_code = 404 if page is _NO_AGENT and arguments else 200
                return response
            except (NotFound, Forbidden) as error:
                response = _REFUSAL._respond(request, view, {"reason": str(error)})
                response.status_code = 404 if isinstance(error, NotFound) else 403
                return response

    def _respond(self, request: HttpRequest, view: ViewState, extra: Context) -> HttpResponse:
        agent_id = view.agent.pk if view.chosen else None
        socket = {
            "page": request.get_full_path_info() if self.regions else "",
            "agent": agent_id or "",
            "language": get_language(),
        }
        section = self.section or (request.resolver_match and request.resolver_match.url_name) or ""
        with addressed_to(agent_id):
            context = {
                "view": view,
                "agent": view.chosen,
                "places": PLACES,
                "place": place_of(section, view),
                "section": section,
                # What the browser's address bar is to show. A refusal keeps the address that was refused.
                "own_address": "" if self in (_REFUSAL, _NO_AGENT) else address_of(request),
                "socket": f"/live/?{urlencode(socket)}",
                "served_at": clock.now(),
                **(self.context(view) if self.context else {}),
                "regions": {region.name: _placed(region, view) for region in (*shell.REGIONS, *self.regions)},
            }
            response = render(request, self.template, context | extra)
        # The Back button must not bring back a card whose terms are gone.
        response["Cache-Control"] = "no-store"
        return response


def _placed(region: Region, view: ViewState) -> str:
    return format_html('<div id="region-{}" class="region">{}</div>', region.name, region.render(view))


_NO_AGENT = Page("shell/no_agent.html")
_REFUSAL = Page("shell/refusal.html")
