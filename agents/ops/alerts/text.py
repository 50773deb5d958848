"""What an alert says, in the active language. Whoever names a market gets to format or link nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

from agents.models import Agent, AgentEvent
from agents.money import at_least
from agents.ops.alerts import topics
from agents.text import shorten

# Short enough for the tightest common channel, Discord's 2,000 characters.
MOST_LINES = 5
LINE_LENGTH = 260

_PAGES = {"position": "/positions/", "relation": "/relations/", "alert": "/alerts/", "investigation": "/"}

# Escaping differs by channel, and some have none. The full-width twin of a sign is inert in all of them.
_TWINS = {ord(sign): ord(sign) + 0xFEE0 for sign in "<>[]*_`~|\\@#&"}
# What a chat makes a link of by itself: a host, a scheme, or a command such as /halt.
_LINKABLE = re.compile(r"(?<=\w)\.(?=[^\W\d_]{2}|\d+\.\d)|:(?=//)|(?<![A-Za-z0-9/])/(?=[A-Za-z])")
_LOOKALIKES = {".": "\N{ONE DOT LEADER}", ":": "\N{RATIO}", "/": "\N{DIVISION SLASH}"}


class Alert(NamedTuple):
    title: str
    body: str
    level: str = AgentEvent.Level.INFO


def as_text(words: str, longest: int = LINE_LENGTH) -> str:
    """One line that no channel reads as markup, a mention, a command or an address."""
    visible = "".join(char if char.isprintable() else " " for char in words)
    line = shorten(" ".join(visible.split()), longest).translate(_TWINS)
    return _LINKABLE.sub(lambda sign: _LOOKALIKES[sign[0]], line)


def of_events(events: Sequence[AgentEvent]) -> Alert:
    """One alert for these events, of which the first matters most."""
    title = topics.headline(events[0])
    if more := len(events) - 1:
        title = _("%(headline)s (and %(count)d more)") % {"headline": title, "count": more}
    paragraphs = [_paragraph(event) for event in events[:MOST_LINES]]
    if rest := len(events[MOST_LINES:]):
        paragraphs.append(f"{and_more(rest)}\n{address('/history/log/')}".strip())
    return Alert(f"Dutchbook: {title}", "\n\n".join(paragraphs), events[0].level)


def and_more(count: int) -> str:
    return _("And %(count)s more.") % {"count": count}


def name_of(agent: Agent) -> str:
    """An agent's name, with whether its money and its prices are real."""
    funds = _("live funds") if agent.is_live else _("paper funds")
    prices = {
        "demo": _("simulated prices"),
        "recording": _("recorded prices"),
        "polymarket": _("live prices"),
    }
    words = {"agent": as_text(agent.name), "funds": funds, "prices": prices[agent.feed.kind]}
    return _("%(agent)s (%(funds)s, %(prices)s)") % words


def address(path: str) -> str:
    return f"{settings.DUTCHBOOK_URL.rstrip('/')}{path}" if settings.DUTCHBOOK_URL else ""


def _paragraph(event: AgentEvent) -> str:
    words = as_text(event.message)
    if event.kind == "trade.filled" and event.trade and event.trade.actual_profit:
        words += " " + _("Profit: %s.") % at_least(event.trade.actual_profit)
    whose = f"{name_of(event.agent)}: " if event.agent else ""
    return f"{whose}{words}\n{address(_path(event))}".strip()


def _path(event: AgentEvent) -> str:
    if event.trade_id:
        return f"/inbox/{event.trade_id}/"
    page = _PAGES.get(event.kind.partition(".")[0], "/overview/")
    return f"{page}?agent={event.agent_id}" if event.agent_id else page
