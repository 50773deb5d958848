"""Starting and ending a rehearsal: trouble on the demo, met before real money is at stake."""

from datetime import timedelta

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.marketdata import catalogue
from agents.messages.rehearsals import Rehearsing
from agents.models import Agent, Holding, Rehearsal, Trouble
from agents.models.trades import UNFINISHED
from agents.platform import clock, events, locks, venues

DISPUTE_LASTS = timedelta(minutes=5)

_ANNOUNCEMENTS = {
    Trouble.FAILED_LEG: Rehearsing.FAIL_LEG,
    Trouble.LOST_REPLY: Rehearsing.LOSE_REPLY,
    Trouble.DISPUTE: Rehearsing.DISPUTE,
}


def start(actor: User, agent: Agent, trouble: Trouble) -> str:
    """Ask for trouble, in place of any that still waits, and return what will happen."""
    permissions.require_role(actor, Role.APPROVER, "run a rehearsal", agent)
    if not agent.can_rehearse:
        raise Refused(Rehearsing.DEMO_ONLY(agent=agent))
    advance_all()
    with locks.account(agent):
        agent.rehearsals.waiting().delete()
        if agent.rehearsals.unfinished().exists():
            raise Refused(Rehearsing.BUSY(agent=agent))
        agent.rehearsals.create(trouble=trouble)
        message = _ANNOUNCEMENTS[trouble](actor=actor)
        events.record(agent, "rehearsal.started", message, actor=actor)
    advance_all()
    return message


def stop(actor: User, agent: Agent) -> None:
    """End the rehearsal. A lost order is then answered for, and a dispute is over."""
    permissions.require_role(actor, Role.APPROVER, "run a rehearsal", agent)
    if not (rehearsal := agent.rehearsals.unfinished().first()):
        raise Refused(Rehearsing.NONE(agent=agent))
    _end(rehearsal)
    events.record(agent, "rehearsal.stopped", Rehearsing.STOPPED(actor=actor), actor=actor)


def advance_all() -> None:
    """Begin each dispute that has a position to strike, and end the rehearsals that have run their course."""
    for rehearsal in Rehearsal.objects.unfinished().select_related("agent__feed", "trade"):
        if rehearsal.trouble != Trouble.DISPUTE:
            if rehearsal.trade and rehearsal.trade.is_finished:
                _end(rehearsal)
        elif rehearsal.began_at is None:
            _dispute(rehearsal)
        elif clock.now() >= rehearsal.began_at + DISPUTE_LASTS:
            _end(rehearsal)


def _dispute(rehearsal: Rehearsal) -> None:
    held = Holding.objects.held_by(rehearsal.agent).filter(position__closed_at=None, market__settled=False)
    if holding := held.exclude(position__trades__status__in=UNFINISHED).last():
        row = Rehearsal.objects.waiting().filter(pk=rehearsal.pk)
        if row.update(market_id=holding.market.venue_id, began_at=clock.now()):
            _publish(rehearsal)


def _end(rehearsal: Rehearsal) -> None:
    if Rehearsal.objects.unfinished().filter(pk=rehearsal.pk).update(ended_at=clock.now()):
        _publish(rehearsal)


def _publish(rehearsal: Rehearsal) -> None:
    """Tell open pages, and read a disputed market again now, without waiting for the watcher."""
    agent = rehearsal.agent
    rehearsal.refresh_from_db(fields=["market_id"])
    if rehearsal.trouble == Trouble.DISPUTE:
        stored = catalogue.markets(agent.feed, [rehearsal.market_id])
        catalogue.store(agent.feed, venues.feed_of(agent.feed).refresh(list(stored.values())))
    events.announce(agent, "rehearsal.changed")
