"""The agent as part of a page's address: /a/3/positions/ is agent 3's positions.

The prefix is Django's script prefix, so `reverse()` and `{% url %}` keep it in every link, form and redirect.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import get_script_prefix, is_valid_path, set_script_prefix

_PREFIXED = re.compile(r"/a/([0-9]{1,17})(/.*)?")
# These belong to no agent, and nor do the admin site and the API.
_PLAIN = ("healthz", "metrics", "login", "login-code", "join", "logout")


@contextmanager
def addressed_to(agent_id: int | None) -> Iterator[None]:
    """Make the addresses that are reversed within name this agent, or none."""
    before = get_script_prefix()
    set_script_prefix(f"/a/{agent_id}/" if agent_id else "/")
    try:
        yield
    finally:
        set_script_prefix(before)


def agent_in_path(request: HttpRequest) -> int | None:
    prefixed = _PREFIXED.fullmatch(request.path)
    return int(prefixed[1]) if prefixed else None


def address_of(request: HttpRequest) -> str:
    """The request's address, with the agent that links now name in its path and not in its query."""
    query = request.GET.copy()
    query.pop("agent", None)
    path = request.get_full_path_info().partition("?")[0]
    return get_script_prefix() + path.removeprefix("/") + (f"?{query.urlencode()}" if query else "")


def agent_prefix(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that takes the agent off the path, before the rest is resolved."""

    def middleware(request: HttpRequest) -> HttpResponse:
        prefixed = _PREFIXED.fullmatch(request.path_info)
        if not prefixed:
            return get_response(request)
        request.path_info = prefixed[2] or "/"
        match = is_valid_path(request.path_info)
        if match and (match.namespace or match.url_name in _PLAIN):
            # Served at one address only, so that a proxy's rule for /admin/ or /metrics holds.
            return HttpResponseRedirect(request.get_full_path_info(), preserve_request=True)
        with addressed_to(int(prefixed[1])):
            return get_response(request)

    return middleware
