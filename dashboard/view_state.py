"""The user, the selected agent and the URL's parameters, from a request or from a socket."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import cached_property
from typing import Any, cast
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.contrib.auth.models import User
from django.http import HttpRequest, QueryDict

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound
from agents.models import Agent, Critique, Trade, TradeStatus
from agents.risk import halts
from dashboard.addresses import agent_in_path

ZONE_COOKIE = "dutchbook_zone"
FOR_A_PERSON = (TradeStatus.PENDING, TradeStatus.NEEDS_ATTENTION)


@dataclass
class ViewState:
    """What a page or region is rendered for. It lasts one render, and caches what regions share."""

    user: User
    # The agent that was asked for. `agent` is the one that is shown.
    agent_id: int | None = None
    # What the page's URL pattern captured, and its query string.
    arguments: Mapping[str, Any] = field(default_factory=dict)
    query: QueryDict = field(default_factory=QueryDict)
    # The agent that the user looked at last, for an address that names none.
    last_agent_id: int | None = None

    @cached_property
    def agents(self) -> list[Agent]:
        return list(permissions.visible_agents(self.user))

    @cached_property
    def chosen(self) -> Agent | None:
        """The agent that was asked for, else the last one seen, else the newest one that runs."""
        for wanted in filter(None, (self.agent_id, self.last_agent_id)):
            if agent := permissions.visible_agents(self.user).filter(pk=wanted).first():
                return agent
        return max(self.agents, key=lambda agent: (agent.is_running, agent.pk), default=None)

    @property
    def agent(self) -> Agent:
        if self.chosen is None:
            raise NotFound(f"{self.user} has no agent.")
        return self.chosen

    @cached_property
    def role(self) -> Role:
        return permissions.role_of(self.user)

    @property
    def may_approve(self) -> bool:
        return self.role >= Role.APPROVER

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @cached_property
    def kill_switch(self) -> str:
        return halts.why_desk_halted()

    @cached_property
    def waiting(self) -> Counter[int]:
        """How many trades and suggestions wait for a person, by the id of their agent."""
        trades = Trade.objects.filter(agent__in=self.agents, status__in=FOR_A_PERSON)
        undecided = Critique.objects.filter(decision="", step__investigation__agent__in=self.agents)
        return Counter(
            [
                *trades.values_list("agent", flat=True),
                *undecided.values_list("step__investigation__agent", flat=True),
            ]
        )


def view_state_of(request: HttpRequest, arguments: Mapping[str, Any]) -> ViewState:
    """Build a request's state. Its agent is the one in `?agent=ID`, or else in the path."""
    asked = whole_number(request.GET.get("agent", "")) or agent_in_path(request)
    return ViewState(cast(User, request.user), asked, arguments, request.GET, request.session.get("agent"))


def whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 18 else None


def zone_of(cookies: Mapping[str, str]) -> tzinfo:
    """The time zone that the browser has reported."""
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(cookies.get(ZONE_COOKIE, "UTC"))
    return UTC
