"""A person's answer to a suggestion. It takes effect here, as that person, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound, Refused
from agents.execution import queue
from agents.marketdata import catalogue, confirmation, trust
from agents.messages.access import Lookup
from agents.messages.investigations import Investigator
from agents.models import Critique, InvestigationStep, StoredMarket, Trade
from agents.money import dollars
from agents.platform import events, locks
from agents.relations.relation import Relation
from agents.research.investigator import runs
from agents.strategy import manual_trades

Decision = Critique.Decision
LONGEST_NOTE = 2_000


def get(actor: User, critique_id: int) -> Critique:
    visible = Critique.objects.filter(step__investigation__agent__in=permissions.visible_agents(actor))
    if critique := visible.filter(pk=critique_id).first():
        return critique
    raise NotFound(Lookup.SUGGESTION(id=critique_id, actor=actor))


def markets_of(critique: Critique) -> list[StoredMarket]:
    rows = catalogue.rows(critique.step.investigation.agent.feed, critique.market_ids)
    return [rows[each] for each in critique.market_ids]


def accept_relation(actor: User, critique: Critique, relation: Relation, seen: str) -> None:
    """Trust the suggestion, or the person's version. `seen` is the `confirmation.fingerprint` of it."""
    if (row := critique.relation) is None:
        raise Refused(Investigator.IS_A_TRADE())
    decision, told = Decision.ACCEPTED, "A person confirmed it, so it is now trusted."
    if relation.key != row.key:
        outcomes = ", ".join(map(str, relation.outcomes))
        decision = Decision.EDITED
        told = f"A person trusted this in its place: {relation.kind} {outcomes}. {relation.reason}"
    with _deciding(actor, critique, decision, told):
        confirmation.confirm(actor, row.feed, relation, seen=seen, replacing=row)


def accept_trade(actor: User, critique: Critique, budget: Decimal | None = None) -> Trade:
    """Queue it as the person's own trade, priced again, for the suggested budget or for theirs."""
    run = critique.step.investigation
    if critique.budget is None:
        raise Refused(Investigator.IS_A_RELATION())
    permissions.require(actor, Role.APPROVER, "queue a trade", run.agent)
    _require_undecided(critique)
    budget = critique.budget if budget is None else budget
    quote = manual_trades.price(actor, run.agent, critique.market_ids, budget)
    decision = Decision.ACCEPTED if budget == critique.budget else Decision.EDITED
    with _deciding(actor, critique, decision, f"A person queued it, for up to {dollars(budget)}."):
        trade = queue.opening(
            run.agent, quote, queue.Origin(Investigator.ACCEPTED_TRADE(actor=actor, run=run), actor)
        )
        locks.update(critique, trade=trade)
    return trade


def advise(actor: User, critique: Critique, advice: str) -> None:
    """Send the model back with a hint. A relation stays untrusted, and may be suggested again."""
    if not (advice := _note(advice)):
        raise Refused(Investigator.NO_ADVICE())
    with _deciding(
        actor, critique, Decision.ADVISED, f"A person did not accept it yet, and advises: {advice}"
    ):
        pass


def refuse(actor: User, critique: Critique, reason: str = "") -> None:
    with _deciding(actor, critique, Decision.REFUSED, f"A person refused it. {_note(reason)}".strip()):
        if critique.relation:
            trust.distrust(actor, critique.relation)


@contextmanager
def _deciding(actor: User, critique: Critique, decision: Critique.Decision, told: str) -> Iterator[None]:
    """Commit a decision, its effect and what the model will be told together, and only once."""
    step = critique.step
    permissions.require_role(actor, Role.APPROVER, "answer the investigator", step.investigation.agent)
    # The account first, as everywhere: queueing a trade takes it too.
    with locks.account(step.investigation.agent), runs.locked(step.investigation) as run:
        _require_undecided(critique)
        yield
        locks.update(critique, decision=decision, decided_by=actor)
        refused = decision == Decision.REFUSED
        stage = InvestigationStep.Stage.REFLECTOR if refused else InvestigationStep.Stage.GUARD
        locks.update(step, result=told, failed=refused, stage=stage)
        locks.update(run, status=runs.Status.RUNNING)
        message = Investigator.ANSWERED(actor=actor, run=run, decision=decision)
        events.record(run.agent, "investigation.answered", message, actor=actor)
        runs.wake(run)


def _require_undecided(critique: Critique) -> None:
    now = Critique.objects.get(pk=critique.pk)
    if now.decision:
        code = Investigator.DECIDED_BY if now.decided_by else Investigator.DECIDED
        raise Refused(code(decision=now.decision, actor=now.decided_by))


def _note(text: str) -> str:
    if len(text) > LONGEST_NOTE:
        raise Refused(Investigator.NOTE_TOO_LONG(most=LONGEST_NOTE))
    return text.replace("\0", "").strip()
