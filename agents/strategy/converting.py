"""Proposing the merges and conversions that turn a position's shares into cash before its markets resolve."""

from collections.abc import Iterable, Iterator

from django.contrib.auth.models import User
from django.db.models import Count

from agents.errors import Refused
from agents.execution import queue
from agents.execution.wallet import funding
from agents.messages.strategy import Hiring
from agents.messages.trades import Proposed
from agents.models import Agent, Operation, Position, Trade, Trouble
from agents.platform import events, locks
from agents.portfolio import conversions, sales
from agents.risk import halts, pauses

# After so many failures in a market, the agent leaves it to a person.
MOST_FAILURES = 3


def allow_converting(actor: User, agent: Agent, allowed: bool) -> None:
    funding.require_live_admin(actor, agent, "switch converting on or off")
    with locks.account(agent) as agent:
        locks.update(agent, converts=allowed)
        message = Hiring.CONVERTING_ON(actor=actor) if allowed else Hiring.CONVERTING_OFF(actor=actor)
        events.record(agent, "agent.changed", message, actor=actor)


def given_up(agent: Agent, *kinds: Operation.Kind) -> set[str]:
    """The markets in which these operations have failed too often to try again."""
    failed = Operation.objects.failed().filter(trade__agent=agent, kind__in=kinds)
    counted = failed.order_by().values("market__venue_id").annotate(failures=Count("pk"))
    return set(counted.filter(failures__gte=MOST_FAILURES).values_list("market__venue_id", flat=True))


def propose(agent: Agent, held: Iterable[Position]) -> Iterator[Trade]:
    """Queue a redeem trade for each position that can be merged or converted. Prefetch their holdings."""
    likely = [position for position in held if conversions.may_free_cash(agent, position)]
    if not likely or not agent.is_running or halts.why_halted(agent):
        return
    if agent.can_rehearse and agent.rehearsals.unfinished().filter(trouble=Trouble.DISPUTE).exists():
        return  # It would leave nothing to dispute.
    blocked = pauses.busy(agent).keys() | pauses.cooling_down(agent, Trade.Purpose.CONVERT).keys()
    blocked |= given_up(agent, Operation.Kind.MERGE, Operation.Kind.CONVERT)
    for position in likely:
        if not sales.markets_of(position.holdings.all()).keys() & blocked:
            try:
                yield from _queue(agent, position)
            except Refused:
                continue  # A person has just queued another trade of it.


def _queue(agent: Agent, position: Position) -> Iterator[Trade]:
    if cash := conversions.cash_to_free(agent, position):
        reason = Proposed.CONVERSION(cash=cash)
        yield queue.redemption(
            agent, sales.markets_of(sales.holdings_of(position)), queue.Origin(reason), position
        )
