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

from agents.errors import Forbidden, NotFound
from agents.platform import clock
from dashboard import shell
from dashboard.navigation import NAVIGATION
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState, view_state_of, zone_of


@dataclass(frozen=True)
class Page:
    """A view. Its template extends base.html, and places each region with `{{ regions.NAME }}`."""

    template: str
    regions: tuple[Region, ...] = ()
    # What the template needs outside its regions. It is read once, when the page loads.
    context: Callable[[ViewState], Context] | None = None
    # The URL name of the navigation entry to mark, where that is not the page's own.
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
                    view.agent_id = request.session["agent"] = self.agent_of(view)
                page = _NO_AGENT if self.needs_agent and view.chosen is None else self
                response = page._respond(request, view, extra or {})
                # Someone without an agent has no review, drill or other thing for the address to name.
                response.status_code = 404 if page is _NO_AGENT and arguments else 200
                return response
            except (NotFound, Forbidden) as error:
                response = _REFUSAL._respond(request, view, {"reason": str(error)})
                response.status_code = 404 if isinstance(error, NotFound) else 403
                return response

    def _respond(self, request: HttpRequest, view: ViewState, extra: Context) -> HttpResponse:
        socket = {
            "page": request.get_full_path() if self.regions else "",
            "agent": view.agent.pk if view.chosen else "",
            "language": get_language(),
        }
        context = {
            "view": view,
            "agent": view.chosen,
            "navigation": NAVIGATION,
            "section": self.section or (request.resolver_match and request.resolver_match.url_name),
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
