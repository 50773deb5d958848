"""Replies for the scripted model, and the markets that they speak of."""

from agents.marketdata import catalogue, confirmation
from agents.models import Candidate, Critique
from agents.research.investigator import critiques, runs

QUESTION = "Does winning the presidency imply winning the nomination?"


def list_an_election(bench, **president):
    """No reader relates these. If one implies the other, NO and YES cost $90 and pay $100."""
    bench.list(
        "president",
        "0.60",
        "0.62",
        question="Will the governor win the presidency?",
        event="general",
        **president,
    )
    bench.list("nominee", "0.48", "0.50", question="Will the governor win the nomination?", event="primary")
    bench.watch()


def move(tool, thought="", **arguments):
    return {"thought": thought, "action": {"tool": tool, **arguments}}


def propose(kind="implies", *outcomes):
    outcomes = outcomes or ("president:yes", "nominee:yes")
    return move("propose_relation", kind=kind, outcomes=outcomes, reason="Only the nominee can win.")


def read(market):
    return move("read_rules", market=market)


ANSWER = move("answer", text="That is all.")
TRADE = move("queue_trade", markets=["president", "nominee"], reason="It is out of line.", budget=250.5)


def investigate(bench, model, *replies, question=QUESTION):
    model.say(*replies)
    return carry_on(bench, runs.ask(bench.admin, bench.agent, question))


def carry_on(bench, run):
    bench.work()
    run.refresh_from_db()
    return run


def waiting():
    return Critique.objects.waiting().get()


def seen(relation):
    return confirmation.fingerprint(relation, waiting().relation.markets_by_id())


def accept(actor, edited=None):
    relation = edited or waiting().relation.relation
    critiques.accept_relation(actor, waiting(), relation, seen(relation))


def placeholders(bench, *market_ids):
    """A candidate, and a run whose trade waits for a person, for the tables of who may do what."""
    first, second = catalogue.rows(bench.stored, market_ids).values()
    candidate = Candidate.objects.create(first=first, second=second, similarity=1, created_at=bench.time)
    run = bench.agent.investigations.create(
        question=first.question, status="waiting", max_steps=10, token_budget=100, created_at=bench.time
    )
    step = run.steps.create(number=1, stage="human_critique", tokens=1)
    critique = Critique.objects.create(
        step=step, market_ids=market_ids, budget=10, profit=1, created_at=bench.time
    )
    return {"candidate": candidate.pk, "investigation": run.pk, "suggestion": critique.pk}
