"""The stages of one step. Each commits whole, so a run can be taken up again after any of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from agents import llm
from agents.errors import DutchbookError, Refused
from agents.execution import trade_terms
from agents.guard import Guard, GuardError, embeddings
from agents.marketdata import contradictions, relations
from agents.messages.investigations import Investigator
from agents.models import Critique, Investigation, InvestigationStep
from agents.platform import clock, events, locks
from agents.platform.leases import Lease, LeaseLost
from agents.relations.files import parse_outcome, validate
from agents.relations.relation import Relation
from agents.research.investigator import moves, prompts, runs, tools
from agents.research.investigator.runs import Status
from agents.risk import reviews

Stage = InvestigationStep.Stage
# Enough for a model that reasons before it writes.
LONGEST_REPLY_TOKENS = 4_000


def think(run: Investigation, lease: Lease) -> None:
    """Ask the model for its next move."""
    model, earlier = runs.endpoint(), list(run.steps.all())
    if model is None:
        return end(run, lease, Status.UNAVAILABLE, Investigator.NO_MODEL())
    with _writing(run, lease) as run:
        locks.update(run, status=Status.RUNNING)
    most = min(LONGEST_REPLY_TOKENS, run.token_budget - run.tokens)
    try:
        reply = llm.ask(model, prompts.conversation(run, earlier), schema=moves.schema(), max_tokens=most)
    except llm.ChatError as error:
        return end(run, lease, Status(error.failure.value), str(error))
    step = InvestigationStep(
        investigation=run, number=len(earlier) + 1, reply=reply.text, tokens=reply.tokens
    )
    _interpret(step)
    with _writing(run, lease) as run:
        step.save()
        locks.update(run, tokens=run.tokens + reply.tokens)
        if step.stage == Stage.DONE:
            runs.finish(run, Status.ANSWERED, step.arguments["text"])
    return None


def use_tool(step: InvestigationStep, lease: Lease) -> None:
    try:
        _use(step, lease)
    except DutchbookError as error:
        with _writing(step.investigation, lease):
            locks.update(step, result=str(error), failed=True, stage=Stage.REFLECTOR)


def reflect(step: InvestigationStep, lease: Lease) -> None:
    with _writing(step.investigation, lease):
        locks.update(step, correction=prompts.correction(step), stage=Stage.GUARD)


def watch(step: InvestigationStep, lease: Lease) -> None:
    """Show the step to the loop guard."""
    embed = _embedding()
    guard = Guard(embed=embed, memory=step.investigation.guard)
    tool, args = (step.tool, step.arguments) if step.tool else ("unreadable_reply", step.reply)
    outcome = "error" if step.failed else None
    verdict = guard.on_step(guard.record(tool, args, step.result, thought=step.thought, outcome=outcome))
    evidence = [[finding.detector, finding.evidence] for finding in verdict.findings]
    with _writing(step.investigation, lease) as run:
        locks.update(
            step, nudge=verdict.nudge, loop_score=verdict.loop_score, evidence=evidence, stage=Stage.DONE
        )
        locks.update(run, guard=guard.dump(), embedding=embeddings.name_of(embed))
        if verdict.should_stop:
            runs.finish(run, Status.LOOPING, verdict.stop_reason)


def exhausted(run: Investigation) -> tuple[Status, str] | None:
    """The status and the reason, if the run may not take another step."""
    if run.steps.count() >= run.max_steps:
        return Status.OUT_OF_STEPS, Investigator.OUT_OF_STEPS(count=run.max_steps)
    if run.tokens >= run.token_budget:
        return Status.OUT_OF_TOKENS, Investigator.OUT_OF_TOKENS(tokens=run.tokens, budget=run.token_budget)
    return None


def end(run: Investigation, lease: Lease, status: Status, outcome: str) -> None:
    with _writing(run, lease) as run:
        runs.finish(run, status, outcome)


@contextmanager
def _writing(stale: Investigation, lease: Lease) -> Iterator[Investigation]:
    with runs.locked(stale) as run:
        lease.renew()
        if run.finished_at:  # A person canceled it while the model was thinking.
            raise LeaseLost
        yield run


def _interpret(step: InvestigationStep) -> None:
    try:
        move = moves.parse(step.reply)
    except moves.InvalidReply as error:
        step.result, step.failed, step.stage = str(error), True, Stage.REFLECTOR
    else:
        step.thought, (step.tool, step.arguments) = move.thought, moves.arguments_of(move.action)
        step.stage = Stage.DONE if isinstance(move.action, moves.Answer) else Stage.TOOL


def _use(step: InvestigationStep, lease: Lease) -> None:
    agent, read = step.investigation.agent, {}
    match action := moves.action_of(step.tool, step.arguments):
        case moves.ProposeRelation():
            return _propose(step, lease, action)
        case moves.QueueTrade():
            return _ask_to_trade(step, lease, action)
        case moves.SearchMarkets():
            result = tools.search_markets(agent.feed, action.query)
        case moves.ReadRules():
            [row] = tools.markets_named(agent.feed, [action.market])
            result, read = tools.read_rules(row), {row.venue_id: row.text_hash}
        case moves.ListRelations():
            result = tools.list_relations(*tools.markets_named(agent.feed, [action.market]))
        case moves.PriceBasket():
            result = tools.describe(tools.price(agent, action.markets, action.budget))
    with _writing(step.investigation, lease) as run:
        locks.update(step, result=result, stage=Stage.GUARD)
        locks.update(run, read=run.read | read)
    return None


def _propose(step: InvestigationStep, lease: Lease, action: moves.ProposeRelation) -> None:
    feed = step.investigation.agent.feed
    relation = Relation(action.kind, tuple(map(parse_outcome, action.outcomes)), reason=action.reason)
    validate(relation.kind, relation.outcomes)
    markets = tools.markets_named(feed, relation.markets)
    stored = feed.relations.filter(key=relation.key).first()
    if stored and (stored.trusted or stored.distrusted_at):
        raise Refused("It is already trusted." if stored.trusted else "A person has already refused it.")
    if stored and Critique.objects.filter(relation=stored, decision="").exists():
        raise Refused("It already waits for a person.")
    contradictions.check(feed, relation)
    with _writing(step.investigation, lease) as run:
        locks.update(run, read={row.venue_id: row.text_hash for row in markets} | run.read)
        row = stored or relations.suggest(feed, relation)
        reviews.request(feed, [row.relation])
        _hand_over(
            run,
            Critique(step=step, relation=row, market_ids=relation.markets),
            Investigator.SUGGESTS_RELATION(run=run),
        )


def _ask_to_trade(step: InvestigationStep, lease: Lease, action: moves.QueueTrade) -> None:
    quote = tools.price(step.investigation.agent, action.markets, action.budget)
    critique = Critique(step=step, market_ids=list(quote.basket.markets))
    terms = trade_terms.of_opening(quote)
    critique.budget, critique.profit = terms["max_cost"], terms["expected_profit"]
    with _writing(step.investigation, lease) as run:
        _hand_over(run, critique, Investigator.SUGGESTS_TRADE(run=run))


def _hand_over(run: Investigation, critique: Critique, message: str) -> None:
    critique.created_at = clock.now()
    critique.save()
    locks.update(critique.step, stage=Stage.CRITIQUE)
    locks.update(run, status=Status.WAITING)
    events.record(run.agent, "investigation.waiting", message)


def _embedding() -> embeddings.Embed:
    try:
        return embeddings.best_in(settings.EMBEDDINGS_FOLDER)
    except GuardError:  # The list of candidates says what is wrong with the model.
        return embeddings.word_overlap
