"""Who belongs to the desk: inviting, roles, sharing agents, recovery and removal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from axes.utils import reset as lift_lockout
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from agents.access import credentials, permissions, second_factor
from agents.access.permissions import Role
from agents.errors import NotFound, Refused
from agents.messages.access import Lookup, People
from agents.models import Agent, Trade, TradeStatus
from agents.platform import events, locks


def everyone(actor: User) -> QuerySet[User]:
    permissions.require(actor, Role.ADMIN, "see the desk's people")
    return User.objects.filter(is_active=True).order_by("pk")


def get(actor: User, name: str) -> User:
    if user := everyone(actor).filter(username=name).first():
        return user
    raise NotFound(Lookup.PERSON(name=name))


def invite(actor: User, name: str, role: Role, agents: Iterable[Agent] = ()) -> tuple[User, str]:
    """Add a person, and return them with the link to give them. They inherit nothing from a namesake."""
    name = User.normalize_username(name.strip())
    with _changing_people(actor, "invite people"):
        user = _newcomer(name)
        for namesake in User.objects.filter(username__iexact=name):
            if namesake.is_active:
                raise Refused(People.ALREADY_HERE(user=namesake))
            # No name that can be invited has a space.
            locks.update(namesake, username=f"{namesake.username[:120]} (removed, #{namesake.pk})")
        user.save()
        _assign(user, role)
        events.record(None, "people.invited", People.INVITED(actor=actor, user=user, role=role), actor=actor)
        for agent in agents:
            share(actor, user, agent)
        return user, credentials.new_link(user)


def set_role(actor: User, user: User, role: Role) -> None:
    with _changing_people(actor, "set roles"):
        if role == permissions.role_of(user):
            return
        _require_another_admin(user)
        _assign(user, role)
        _void_approvals(user)
        events.record(None, "people.role", People.ROLE_SET(actor=actor, user=user, role=role), actor=actor)


def share(actor: User, user: User, agent: Agent) -> None:
    with _changing_people(actor, "share agents"):
        agent.shared_with.add(user)
        events.record(agent, "agent.shared", People.SHARED(actor=actor, agent=agent, user=user), actor=actor)


def unshare(actor: User, user: User, agent: Agent) -> None:
    """Take an agent from a person. One that they hired themselves passes to the actor."""
    with _changing_people(actor, "share agents"):
        agent.shared_with.remove(user)
        Agent.objects.filter(pk=agent.pk, owner=user).update(owner=actor)
        _void_approvals(user)
        events.record(
            agent, "agent.shared", People.UNSHARED(actor=actor, agent=agent, user=user), actor=actor
        )


def reset(actor: User, user: User) -> str:
    """End their password, second factor, tokens, sessions and lockout, and return a new link."""
    with _changing_people(actor, "reset an account"):
        if second_factor.is_on(user):
            permissions.require_verified(actor, "take away another second factor")
        _revoke_access(user)
        message = People.RESET(actor=actor, user=user)
        events.record(None, "people.reset", message, level=events.Level.WARNING, actor=actor)
        return credentials.new_link(user)


def remove(actor: User, user: User) -> None:
    """Deactivate a person. History keeps their name, and their agents go on under the admins."""
    with _changing_people(actor, "remove people"):
        _require_another_admin(user)
        _revoke_access(user)
        _assign(user, Role.VIEWER)
        user.shared_agents.clear()
        locks.update(user, is_active=False)
        _void_approvals(user)
        events.record(None, "people.removed", People.REMOVED(actor=actor, user=user), actor=actor)


@contextmanager
def _changing_people(actor: User, action: str) -> Iterator[None]:
    """Check the actor, and allow one change at a time, or two admins could each remove the other."""
    permissions.require(actor, Role.ADMIN, action)
    permissions.require_verified_if_live(actor, action, Agent.objects.all())
    with transaction.atomic():
        list(_admins().select_for_update(no_key=True))
        yield


def _admins() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_superuser=True).order_by("pk")


def _require_another_admin(user: User) -> None:
    """Refuse to lose the last admin. One who has not yet used their link does not count."""
    others = _admins().exclude(pk=user.pk)
    if _admins().filter(pk=user.pk).exists() and not any(other.has_usable_password() for other in others):
        raise Refused(People.ONLY_ADMIN(user=user))


def _newcomer(name: str) -> User:
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError:
        raise Refused(People.BAD_NAME()) from None
    return user


def _assign(user: User, role: Role) -> None:
    locks.update(user, is_superuser=role == Role.ADMIN, is_staff=role == Role.ADMIN)
    approvers, _ = Group.objects.get_or_create(name=permissions.APPROVERS)
    if role == Role.APPROVER:
        user.groups.add(approvers)
    else:
        user.groups.remove(approvers)


def _void_approvals(user: User) -> None:
    """Take their approval off each pending trade that they may no longer approve."""
    for stale in Trade.objects.filter(status=TradeStatus.PENDING, approvals__user=user).distinct():
        with locks.trade(stale) as trade:
            if trade.status == TradeStatus.PENDING and user not in permissions.approvers(trade.agent):
                trade.approvals.filter(user=user).delete()
                locks.update(trade, status_reason=People.APPROVAL_VOID(user=user))
                events.record(
                    trade.agent,
                    "trade.unapproved",
                    People.TRADE_UNAPPROVED(trade=trade, reason=trade.status_reason),
                    trade=trade,
                )


def _revoke_access(user: User) -> None:
    credentials.withdraw_all(user)
    second_factor.erase(user)
    lift_lockout(username=user.username)
