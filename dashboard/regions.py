from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from dashboard.view_state import ViewState

Context = dict[str, Any]


@dataclass(frozen=True)
class Region:
    """A part of a page that is drawn again, over the socket, when the desk changes.

    `kinds` are the events that touch it: "trade.filled", or "trade" for every kind that starts so.
    Its template gets `view` and `agent` besides its own context, and no request.
    """

    name: str
    template: str
    context: Callable[[ViewState], Context]
    kinds: tuple[str, ...]
    # Whether it also shows something of the user's other agents.
    all_agents: bool = False
    # Whether it shows what waits for a person, and so is sent ahead of the page's other regions.
    goes_first: bool = False

    def follows(self, kind: str) -> bool:
        return kind in self.kinds or kind.partition(".")[0] in self.kinds

    def render(self, view: ViewState) -> SafeString:
        context = {"view": view, "agent": view.chosen, **self.context(view)}
        return SafeString(render_to_string(self.template, context))
