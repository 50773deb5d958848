"""Who may see and do what. An admin is a Django superuser, and an approver is in the approvers group."""

from enum import IntEnum

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from agents.errors import Forbidden, NotFound, Refused
from agents.messages.access import Denied, Lookup
from agents.models import Agent, AgentEvent, Position, Trade
from agents.models.agents import Agents

APPROVERS = "approvers"


class Role(IntEnum):
    VIEWER = 1
    APPROVER = 2
    ADMIN = 3

    def __str__(self) -> str:
        return self.name.lower()

    @classmethod
    def named(cls, name: str) -> "Role":
        if name.upper() not in cls.__members__:
            raise Refused(Denied.UNKNOWN_ROLE(roles=", ".join(map(str, cls))))
        return cls[name.upper()]


def role_of(user: User) -> Role:
    if user.is_superuser:
        return Role.ADMIN
    return Role.APPROVER if user.groups.filter(name=APPROVERS).exists() else Role.VIEWER


def visible_agents(user: User) -> QuerySet[Agent]:
    agents = Agent.objects.select_related("feed")
    if not user.is_active:
        return agents.none()
    if user.is_superuser:
        return agents
    return agents.filter(Q(owner=user) | Q(pk__in=user.shared_agents.values("pk")))


def approvers(agent: Agent) -> QuerySet[User]:
    """The people who may approve an agent's trades now. Nobody else's earlier approval counts."""
    sees_it = Q(pk=agent.owner_id) | Q(pk__in=agent.shared_with.values("pk"))
    has_role = Q(pk__in=User.objects.filter(groups__name=APPROVERS))
    return User.objects.filter(Q(is_superuser=True) | (has_role & sees_it), is_active=True)


def valid_approvals(trade: Trade) -> set[int]:
    """The ids of the people whose approval of the trade's present terms still counts."""
    approvals = trade.approvals.filter(version=trade.version, user__in=approvers(trade.agent))
    return set(approvals.values_list("user", flat=True))


def why_unapproved(trade: Trade) -> str:
    """Why a trade's approvals no longer count, or nothing. In AUTO, whoever queued it approved it."""
    if trade.decided_by_id is None and trade.queued_by_id is None:
        return ""
    approved = set(trade.approvals.filter(version=trade.version).values_list("user", flat=True))
    people = User.objects.filter(pk__in=approved or [trade.decided_by_id or trade.queued_by_id])
    approving = set(people & approvers(trade.agent))
    if len(approving) >= (trade.approvals_needed if approved else 1):
        return ""
    lapsed = ", ".join(sorted(str(person) for person in people if person not in approving))
    return Denied.APPROVAL_LAPSED(people=lapsed) if lapsed else ""


def visible_events(user: User) -> QuerySet[AgentEvent]:
    """The events of the user's agents and of the whole desk. Those about people are for admins."""
    rows = AgentEvent.objects.filter(Q(agent=None) | Q(agent__in=visible_agents(user)))
    return rows if user.is_superuser else rows.exclude(kind__startswith="people.")


def vouch_for(user: User) -> User:
    """Count this copy of the user as having shown a second factor, as a shell on the server does."""
    vars(user)["vouched_for"] = True
    return user


def is_verified(user: User) -> bool:
    """Whether the user has shown a second factor. django-otp then sets `otp_device`."""
    return bool(getattr(user, "vouched_for", False) or getattr(user, "otp_device", None))


def require(actor: User, role: Role, action: str, agent: Agent | None = None) -> None:
    """Raise unless the actor has the role, and a second factor for a change to a live agent.

    `action` completes "Only an admin may ...", and is one of `agents.messages.access.ACTIONS`.
    """
    require_role(actor, role, action, agent)
    if agent and agent.is_live and role > Role.VIEWER:
        require_verified(actor, action)


def require_verified(actor: User, action: str) -> None:
    if not is_verified(actor):
        raise Forbidden(Denied.NO_SECOND_FACTOR(actor=actor, action=action))


def require_verified_if_live(actor: User, action: str, agents: Agents) -> None:
    """Require a second factor for a change, such as to a rule, that reaches any live agent."""
    if agents.filter(funds=Agent.Funds.LIVE).not_stopped().exists():
        require_verified(actor, action)


def require_role(actor: User, role: Role, action: str, agent: Agent | None = None) -> None:
    """Check the role alone, as for what only stops money moving: a lost phone must not prevent a halt."""
    if not actor.is_active:
        raise Forbidden(Denied.REMOVED(actor=actor))
    if agent and not actor.is_superuser and not visible_agents(actor).filter(pk=agent.pk).exists():
        raise NotFound(Denied.NOT_THEIR_AGENT(actor=actor, action=action))
    if (own := role_of(actor)) < role:
        raise Forbidden(Denied.ROLE(role=role, action=action, actor=actor, own=own))


def get_agent(actor: User, name_or_id: str | int | None) -> Agent:
    """Find an agent by name or id, or with neither, the actor's only agent."""
    agents, text = visible_agents(actor), str(name_or_id)
    if name_or_id is None:
        if len(agents) != 1:
            raise NotFound(
                Lookup.WHICH_AGENT(actor=actor, agents=", ".join(map(str, agents)) or Lookup.NONE())
            )
        return agents[0]
    agent = agents.filter(name=text).first()
    if agent is None and text.isdecimal() and len(text) < 19:
        agent = agents.filter(pk=int(text)).first()
    if agent is None:
        raise NotFound(Lookup.AGENT(actor=actor, name=text))
    return agent


def named_or_all(actor: User, name_or_id: str | None) -> list[Agent]:
    """The agent with this name or id, or with neither, all that the actor may see."""
    return (
        list(visible_agents(actor).order_by("pk")) if name_or_id is None else [get_agent(actor, name_or_id)]
    )


def get_trade(actor: User, trade_id: int) -> Trade:
    trades = Trade.objects.filter(agent__in=visible_agents(actor)).select_related("agent__feed")
    if trade := trades.filter(pk=trade_id).first():
        return trade
    raise NotFound(Lookup.TRADE(id=trade_id, actor=actor))


def get_position(actor: User, position_id: int) -> Position:
    positions = Position.objects.filter(agent__in=visible_agents(actor)).select_related("agent__feed")
    if position := positions.filter(pk=position_id).first():
        return position
    raise NotFound(Lookup.POSITION(id=position_id, actor=actor))
