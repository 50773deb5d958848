"""Starting, finding and ending investigations. A run is a row first, and a task second."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from agents import extras
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound, Refused
from agents.llm import Endpoint
from agents.marketdata import catalogue
from agents.messages.access import Lookup
from agents.messages.investigations import Investigator
from agents.models import Agent, Candidate, Critique, Investigation, InvestigationStatus
from agents.platform import clock, dispatch, events, leases, locks
from agents.research.investigator import candidates

Status = InvestigationStatus
WORKING = (Status.QUEUED, Status.RUNNING)
LONGEST_QUESTION = 2_000
MOST_WORKING = 10
# Candidates are left alone while this many suggestions are unanswered.
MOST_UNANSWERED = 5


def endpoint() -> Endpoint | None:
    return settings.MODEL_ENDPOINT


def get(actor: User, run_id: int) -> Investigation:
    runs = Investigation.objects.filter(agent__in=permissions.visible_agents(actor)).select_related(
        "agent__feed"
    )
    if run := runs.filter(pk=run_id).first():
        return run
    raise NotFound(Lookup.INVESTIGATION(id=run_id, actor=actor))


def ask(
    actor: User, agent: Agent, question: str, *, candidate: Candidate | None = None, afresh: bool = False
) -> Investigation:
    """Start a run, or return an earlier one that is working on this question or has a valid answer."""
    # It moves no money, so it needs no second factor. Accepting what it suggests does.
    permissions.require_role(actor, Role.APPROVER, "start an investigation", agent)
    question = question.replace("\0", "").strip()
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise Refused(Investigator.BAD_QUESTION(most=LONGEST_QUESTION))
    return _start(agent, question, actor, candidate, afresh=afresh)


def ask_about(actor: User, agent: Agent, candidate_id: int) -> Investigation:
    candidate = candidates.get(actor, candidate_id)
    if candidate.first.feed_id != agent.feed_id:
        raise Refused(Investigator.OTHER_FEED(agent=agent))
    return ask(actor, agent, _question_about(candidate), candidate=candidate)


def start_from_candidates() -> None:
    """Investigate the most similar candidate, if no run is working and the day's limit allows."""
    unasked = Investigation.objects.filter(asked_by=None)
    today = unasked.filter(created_at__gt=clock.now() - timedelta(days=1))
    if (
        endpoint() is None
        or not extras.has_models()
        or today.count() >= settings.INVESTIGATIONS_PER_DAY
        or Investigation.objects.filter(status__in=WORKING).exists()
        or unasked.filter(status=Status.WAITING).count() >= MOST_UNANSWERED
    ):
        return
    # Paper agents first. Relations belong to the feed, so it matters little whose run it is.
    for agent in Agent.objects.running().order_by("-funds", "-pk"):
        if candidate := Candidate.objects.undecided(agent.feed).filter(investigations=None).first():
            _start(agent, _question_about(candidate), None, candidate)
            return


def cancel(actor: User, run: Investigation) -> None:
    permissions.require_role(actor, Role.APPROVER, "cancel an investigation", run.agent)
    with locked(run) as run:
        if run.finished_at:
            raise Refused(Investigator.ALREADY_ENDED(run=run))
        finish(run, Status.CANCELED, Investigator.CANCELED(actor=actor))


@contextmanager
def locked(stale: Investigation) -> Iterator[Investigation]:
    """A transaction that holds the run, and the run as it is now."""
    with transaction.atomic():
        runs = Investigation.objects.select_for_update(no_key=True, of=["self"])
        run = runs.select_related("agent__feed").get(pk=stale.pk)
        yield run
        events.announce(run.agent, "investigation.changed")


def finish(run: Investigation, status: InvestigationStatus, outcome: str) -> None:
    """End a run, and withdraw its open suggestions. Call it with the run locked."""
    locks.update(run, status=status, outcome=outcome, finished_at=clock.now(), guard={})
    Critique.objects.filter(step__investigation=run, decision="").update(decision=Critique.Decision.WITHDRAWN)
    events.record(run.agent, "investigation.ended", Investigator.ENDED(run=run, status=status))
    wake(run)  # A run that was waiting has a checkpoint to delete.


def wake(run: Investigation) -> None:
    dispatch.after_commit("run_investigation", investigation_id=run.pk)


def wake_due() -> None:
    for run in Investigation.objects.filter(leases.unheld(), status__in=WORKING).only("pk").order_by("pk"):
        wake(run)


def _start(
    agent: Agent, question: str, actor: User | None, candidate: Candidate | None, *, afresh: bool = False
) -> Investigation:
    model = endpoint()
    if model is None:
        raise Refused(Investigator.NO_MODEL())
    with locks.account(agent):
        same = agent.investigations.filter(question=question, model=model.model).order_by("-pk").first()
        if same and (same.finished_at is None or (not afresh and _is_still_valid(same))):
            if candidate:
                locks.update(same, candidate=candidate)
            return same
        if agent.investigations.filter(status__in=WORKING).count() >= MOST_WORKING:
            raise Refused(Investigator.TOO_MANY(count=MOST_WORKING))
        run = agent.investigations.create(
            question=question,
            asked_by=actor,
            candidate=candidate,
            model=model.model,
            max_steps=settings.INVESTIGATOR_STEPS,
            token_budget=settings.INVESTIGATOR_TOKENS,
            created_at=clock.now(),
        )
        events.announce(agent, "investigation.changed")
        wake(run)
    return run


def _is_still_valid(run: Investigation) -> bool:
    """Whether an answer can be reused: it looked at no prices, and its rules are unchanged."""
    priced = ("price_basket", "queue_trade")
    if run.status != Status.ANSWERED or not run.read or run.steps.filter(tool__in=priced).exists():
        return False
    now = {key: row.text_hash for key, row in catalogue.rows(run.agent.feed, run.read).items()}
    return bool(now == run.read)


def _question_about(candidate: Candidate) -> str:
    """Word a question with ids alone, so that nothing a stranger wrote can pass for the user's."""
    return f"Do the rules of markets {candidate} link their outcomes? If so, propose the relation."
