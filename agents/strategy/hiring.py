"""Hiring and firing agents, and changing how they work."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.execution import transitions
from agents.marketdata import catalogue
from agents.messages.risk import Blocked
from agents.messages.strategy import Hiring
from agents.messages.trades import Withdrawn
from agents.models import Agent, AlertChannel, StoredFeed
from agents.platform import clock, commands, edits, events, locks
from agents.risk import rulebook
from agents.strategy import schedule

PAPER_BANKROLL = Decimal(10_000)
INTERVAL = timedelta(seconds=60)
DEMO_INTERVAL = timedelta(seconds=5)
SHORTEST_INTERVAL, LONGEST_INTERVAL = timedelta(milliseconds=100), timedelta(days=7)
# What may change after hiring. The feed and the funds never do.
ADJUSTABLE = ("mode", "interval", "continuous", "max_iterations", "sync_positions", "auto_redeem", "converts")


def has_working_alerts() -> bool:
    return AlertChannel.objects.working(settings.ALERT_URLS).exists()


def hire(
    actor: User,
    name: str,
    feed: str = "demo",
    *,
    funds: str = Agent.Funds.PAPER,
    capital: Decimal | None = None,
    without_alerts: bool = False,
    **options: Any,
) -> Agent:
    """Hire an agent. `options` are those of ADJUSTABLE; one that is None takes its default."""
    is_live = funds == Agent.Funds.LIVE
    permissions.require(actor, Role.APPROVER, "hire an agent")
    if is_live:
        permissions.require(actor, Role.ADMIN, "hire an agent with live funds")
        permissions.require_verified(actor, "hire an agent with live funds")
    if feed != StoredFeed.Kind.DEMO and not StoredFeed.objects.filter(key=feed).exists():
        permissions.require(actor, Role.ADMIN, "add a feed")
    if is_live and feed != StoredFeed.Kind.POLYMARKET:
        raise Refused(Hiring.NEEDS_POLYMARKET())
    if is_live and settings.REDIS_IS_STAND_IN:
        raise Refused(Blocked.NEEDS_REDIS())
    if is_live and not without_alerts and not has_working_alerts():
        raise Refused(Hiring.NEEDS_ALERTS())
    try:
        with transaction.atomic():
            stored = catalogue.ensure_feed(feed)
            agent = Agent(
                name=name.strip(),
                feed=stored,
                funds=funds,
                capital=PAPER_BANKROLL if capital is None else capital,
                owner=actor,
                hired_at=clock.now(),
                **_defaults(stored, is_live) | _given(options),
            )
            _validate(agent)
            agent.save()
            rulebook.ensure_global_rule()
            message = Hiring.HIRED(
                actor=actor, agent=agent, funds=funds, prices=stored.prices_label, mode=agent.mode
            )
            events.record(agent, "agent.hired", message, actor=actor)
            commands.request(agent, "hire")
    except IntegrityError:
        raise Refused(Hiring.NAME_TAKEN(name=name)) from None
    return agent


def ensure_paper_agent(actor: User, feed: str, mode: str | None) -> Agent:
    """The feed's first paper agent, hired if there is none. One that was fired stays fired."""
    stored = catalogue.ensure_feed(feed)
    if agent := stored.agents.filter(funds=Agent.Funds.PAPER).first():
        return adjust(actor, agent, mode=mode)
    name = str(stored)[:50]
    if name.isdecimal() or Agent.objects.filter(name=name).exists():
        name = f"{name}-{stored.pk}"
    return hire(actor, name, stored.key, mode=mode)


def rehire(actor: User, agent: Agent) -> None:
    """Start a stopped or disabled agent again, with the account that it had."""
    require_manager(actor, agent, "hire an agent")
    with locks.account(agent) as agent:
        if agent.lifecycle not in (Agent.Lifecycle.STOPPED, Agent.Lifecycle.DISABLED):
            raise Refused(Hiring.ALREADY(agent=agent, lifecycle=agent.lifecycle))
        locks.update(agent, lifecycle=Agent.Lifecycle.DISABLED, lifecycle_reason="")
        events.record(agent, "agent.hired", Hiring.REHIRED(actor=actor, agent=agent), actor=actor)
        commands.request(agent, "hire")


def fire(actor: User, agent: Agent) -> None:
    """Stop an agent. Waiting trades are canceled, an executing one may finish, and positions stay."""
    require_manager(actor, agent, "fire an agent")
    with locks.account(agent) as agent:
        if agent.lifecycle in (Agent.Lifecycle.STOPPING, Agent.Lifecycle.STOPPED):
            raise Refused(Hiring.ALREADY(agent=agent, lifecycle=agent.lifecycle))
        locks.update(agent, lifecycle=Agent.Lifecycle.STOPPING, lifecycle_reason="", next_cycle_at=None)
        events.record(agent, "agent.stopping", Hiring.FIRED(actor=actor, agent=agent), actor=actor)
        for trade in agent.trades.waiting():
            transitions.cancel(trade, Withdrawn.AGENT_FIRED())
        commands.request(agent, "fire")


def adjust(actor: User, agent: Agent, *, seen: str = "", **options: Any) -> Agent:
    """Change any of ADJUSTABLE, unless they differ from the snapshot `seen`. Queued trades stay."""
    require_manager(actor, agent, "change an agent")
    with locks.account(agent) as agent:
        edits.require_unchanged(agent, ADJUSTABLE, seen)
        changes = {name: value for name, value in _given(options).items() if getattr(agent, name) != value}
        if not changes:
            return agent
        for name, value in changes.items():
            setattr(agent, name, value)
        _validate(agent)
        due = clock.now() + agent.interval if schedule.has_cycles_left(agent) else None
        locks.update(agent, next_cycle_at=due, **changes)
        changed = [Hiring.SETTING(name=name, value=value) for name, value in changes.items()]
        events.record(agent, "agent.changed", Hiring.ADJUSTED(actor=actor, changed=changed), actor=actor)
    return agent


def require_manager(actor: User, agent: Agent, action: str) -> None:
    """Require an admin, or the approver who hired this paper agent."""
    own_paper = agent.owner_id == actor.pk and not agent.is_live
    permissions.require(actor, Role.APPROVER if own_paper else Role.ADMIN, action, agent)


def _defaults(feed: StoredFeed, is_live: bool) -> dict[str, Any]:
    usual = DEMO_INTERVAL if feed.kind == StoredFeed.Kind.DEMO else INTERVAL
    milliseconds, auto_redeem = settings.POLY_POLL_INTERVAL_MS, settings.POLY_AUTO_REDEEM
    return {
        "mode": Agent.Mode.OVERSIGHT if settings.POLY_MANUAL_APPROVAL else Agent.Mode.AUTO,
        "interval": timedelta(milliseconds=milliseconds) if milliseconds else usual,
        "continuous": settings.POLY_CONTINUOUS_POLLING,
        "max_iterations": settings.POLY_MAX_ITERATIONS,
        "sync_positions": settings.POLY_SYNC_POSITIONS,
        "auto_redeem": not is_live if auto_redeem is None else auto_redeem,
    }


def _given(options: dict[str, Any]) -> dict[str, Any]:
    if unknown := options.keys() - set(ADJUSTABLE):
        raise TypeError(f"An agent has no adjustable {', '.join(sorted(unknown))}.")
    return {name: value for name, value in options.items() if value is not None}


def _validate(agent: Agent) -> None:
    checked = {"name", "funds", "capital", *ADJUSTABLE}
    try:
        agent.clean_fields(exclude={field.name for field in Agent._meta.fields} - checked)
    except ValidationError as error:
        invalid = (
            Hiring.BAD_FIELD(name=name, problems=problems) for name, problems in error.message_dict.items()
        )
        raise Refused(messages.join(*invalid)) from None
    if agent.pk is None and not agent.name.isprintable():
        raise Refused(Hiring.UNPRINTABLE_NAME())
    if agent.name.isdecimal():
        raise Refused(Hiring.NUMERIC_NAME())
    if not 0 < agent.capital <= 10**9:
        raise Refused(Hiring.BAD_CAPITAL())
    if not SHORTEST_INTERVAL <= agent.interval <= LONGEST_INTERVAL:
        raise Refused(Hiring.BAD_INTERVAL())
