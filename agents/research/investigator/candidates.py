"""Pairs of markets that read alike, for the model or a person to relate."""

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound
from agents.marketdata import trust
from agents.messages.access import Lookup
from agents.models import Candidate
from agents.platform import events, locks


def get(actor: User, candidate_id: int) -> Candidate:
    visible = Candidate.objects.filter(first__feed__in=permissions.visible_agents(actor).values("feed"))
    if candidate := visible.select_related("first__feed", "second").filter(pk=candidate_id).first():
        return candidate
    raise NotFound(Lookup.CANDIDATE(id=candidate_id))


def dismiss(actor: User, candidate: Candidate) -> None:
    trust.require_on_feed(actor, candidate.first.feed, Role.APPROVER, "dismiss a candidate")
    locks.update(candidate, dismissed_by=actor)
    events.announce(None, "candidate.dismissed")
