from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from dashboard.visits import Visit

Context = dict[str, Any]


@dataclass(frozen=True)
class Region:
    """A part of a page that is drawn again, over the socket, when the desk changes.

    `kinds` are the events that touch it: "trade.filled", or "trade" for every kind that starts so.
    Its template gets `visit` and `agent` besides its own context, and no request.
    """

    name: str
    template: str
    context: Callable[[Visit], Context]
    kinds: tuple[str, ...]
    # Whether it also shows something of the user's other agents.
    all_agents: bool = False
    # Whether it shows what waits for a person, and so is sent ahead of the page's other regions.
    goes_first: bool = False

    def follows(self, kind: str) -> bool:
        return kind in self.kinds or kind.partition(".")[0] in self.kinds

    def render(self, visit: Visit) -> SafeString:
        context = {"visit": visit, "agent": visit.chosen, **self.context(visit)}
        return SafeString(render_to_string(self.template, context))
