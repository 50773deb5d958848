"""The bot's commands. Each takes the person and the words after it, and returns the reply."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.db.models import F
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.execution import kill_switch
from agents.models import Agent, Position, Service
from agents.money import at_least, dollars
from agents.ops.alerts import channels, summary, text

MOST_POSITIONS = 10


def descriptions() -> dict[str, str]:
    return {
        "status": _("How your agents stand"),
        "positions": _("What they hold"),
        "halt": _("Halt the whole desk, or the agent that you name"),
        "unlink": _("Unlink this chat"),
    }


def parse(message: str) -> tuple[str, str]:
    """Split "/Halt@desk_bot bad news" into "halt" and "bad news". Other text has no command."""
    first, *rest = message.split(maxsplit=1) or [""]
    return first[1:].partition("@")[0].lower() if first.startswith("/") else "", "".join(rest).strip()


def run(user: User, command: str, words: str) -> str:
    return _COMMANDS[command](user, words) if command in _COMMANDS else help_text()


def help_text() -> str:
    return "\n".join(f"/{name} · {words}" for name, words in descriptions().items())


def _status(user: User, words: str) -> str:
    return "\n\n".join(map(summary.status_of, summary.agents_of(user))) or summary.no_agents()


def _positions(user: User, words: str) -> str:
    return "\n\n".join(map(_held_by, summary.agents_of(user))) or summary.no_agents()


def _held_by(agent: Agent) -> str:
    in_doubt_first = (F("proof_lost_at").asc(nulls_last=True), "-warning")
    held = agent.positions.open().defer("proof")
    shown = held.order_by(*in_doubt_first, F("returns_at").asc(nulls_last=True), "pk")[:MOST_POSITIONS]
    lines = [*map(_position, shown)] or [_("Nothing is held.")]
    if rest := held.count() - len(shown):
        lines += [text.and_more(rest), text.address(f"/positions/?agent={agent.pk}")]
    return "\n".join([text.name_of(agent), *lines]).strip()


def _position(position: Position) -> str:
    values = {"cost": dollars(position.invested), "profit": at_least(position.profit)}
    if position.is_sure:
        figures = _("Cost %(cost)s · sure profit %(profit)s") % values
    else:
        figures = _("Cost %(cost)s · not sure, %(profit)s at today's prices") % values
    warning = f"\n⚠ {text.as_text(position.warning)}" if position.warning else ""
    return f"• {text.as_text(position.title)}\n{figures}{warning}"


def _halt(user: User, words: str) -> str:
    """Halt the agent that the words name. Any other words are the reason for halting the whole desk."""
    agent = permissions.visible_agents(user).filter(name=words).first()
    kill_switch.halt(user, agent, "" if agent else words)
    if agent:
        return _("%s is halted. Resume it on the dashboard.") % text.as_text(agent.name)
    return halted()


def halted() -> str:
    return _("The whole desk is halted. No automatic order will be sent. Resume it on the dashboard.")


def _unlink(user: User, words: str) -> str:
    channels.remove(user, Service.TELEGRAM)
    return _("This chat is unlinked.")


_COMMANDS: dict[str, Callable[[User, str], str]] = {
    "status": _status,
    "positions": _positions,
    "halt": _halt,
    "unlink": _unlink,
}
