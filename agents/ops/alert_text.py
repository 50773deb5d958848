"""What an alert says. Whoever names a market must not get to format, link or mention anything."""

import re
import textwrap
from collections.abc import Sequence

from django.conf import settings

from agents.models import AgentEvent

# Short enough for the tightest common channel, Discord's 2,000 characters.
MOST_LINES = 5
LINE_LENGTH = 260

HEADLINES = {
    "trade.pending": "A trade waits for approval",
    "trade.seconding": "A trade waits for a second approval",
    "trade.needs_attention": "A trade needs attention",
    "trade.failed": "A trade failed",
    "trade.reversed": "A fill was reversed",
    "trade.repairing": "A leg failed, and is being repaired",
    "trade.late_fill": "An order filled late",
    "agent.halted": "Trading is halted",
    "agent.outage": "The venue is not taking orders",
    "position.proof_lost": "A position has lost its proof",
    "position.disputed": "A result is disputed",
    "guard.nudged": "An agent's attempts keep failing",
    "investigation.waiting": "The investigator waits for a person",
    "desk.unhealthy": "Part of the desk has stopped",
    "desk.recovered": "The desk has recovered",
    "desk.upkeep": "Upkeep has failed",
    "desk.restored": "The desk was restored from a backup",
    "alert.test": "A test",
}
_PAGES = {"position": "/positions/", "relation": "/relations/", "alert": "/alerts/", "investigation": "/"}

# Escaping differs by channel, and some have none. The full-width twin of a sign is inert in all of them.
_TWINS = {ord(sign): ord(sign) + 0xFEE0 for sign in "<>[]*_`~|\\@#&"}
_LINKABLE = re.compile(r"(?<=\w)\.(?=[^\W\d_]{2}|\d+\.\d)|:(?=//)")


def as_text(words: str) -> str:
    """One line that no channel reads as markup, a mention or an address."""
    visible = "".join(char if char.isprintable() else " " for char in words)
    line = textwrap.shorten(visible, LINE_LENGTH, placeholder="…").translate(_TWINS)
    return _LINKABLE.sub(lambda sign: "\N{ONE DOT LEADER}" if sign[0] == "." else "\N{RATIO}", line)


def title(events: Sequence[AgentEvent]) -> str:
    more = f" (and {len(events) - 1} more)" if len(events) > 1 else ""
    return f"Dutchbook: {HEADLINES.get(events[0].kind, 'An alarm')}{more}"


def body(events: Sequence[AgentEvent]) -> str:
    paragraphs = [_paragraph(event) for event in events[:MOST_LINES]]
    if rest := len(events[MOST_LINES:]):
        paragraphs.append(f"And {rest} more.\n{_address('/history/log/')}".strip())
    return "\n\n".join(paragraphs)


def _paragraph(event: AgentEvent) -> str:
    agent = event.agent
    whose = f"{agent} ({agent.funds} funds, {agent.feed.prices_label}): " if agent else ""
    return f"{as_text(whose + event.message)}\n{_address(_path(event))}".strip()


def _path(event: AgentEvent) -> str:
    if event.trade_id:
        return f"/inbox/{event.trade_id}/"
    page = _PAGES.get(event.kind.partition(".")[0], "/overview/")
    return f"{page}?agent={event.agent_id}" if event.agent_id else page


def _address(path: str) -> str:
    return f"{settings.DUTCHBOOK_URL.rstrip('/')}{path}" if settings.DUTCHBOOK_URL else ""
