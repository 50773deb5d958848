"""Proposing the merges and conversions that turn a position's shares into cash before its markets resolve."""

from collections.abc import Iterable, Iterator, Sequence

from django.contrib.auth.models import User
from django.db.models import Count

from agents.arbitrage.conversion import Conversion, cash_freed, next_conversion
from agents.desk import events, locks
from agents.desk.errors import Refused
from agents.desk.live import funding
from agents.desk.policy import halting, pauses
from agents.desk.trading import queue, sales
from agents.markets.market import Market
from agents.models import Agent, Holding, Operation, Position, Trade
from agents.money import dollars

# After so many failures in a market, the agent leaves it to a person.
MOST_FAILURES = 3


def allow_converting(actor: User, agent: Agent, allowed: bool) -> None:
    funding.require_live_admin(actor, agent, "switch converting on or off")
    with locks.account(agent) as agent:
        locks.update(agent, converts=allowed)
        message = f"{actor} switched neg-risk converting {'on' if allowed else 'off'}."
        events.record(agent, "agent.changed", message, actor=actor)


def given_up(agent: Agent, *kinds: Operation.Kind) -> set[str]:
    failed = Operation.objects.filter(trade__agent=agent, kind__in=kinds, status=Operation.Status.FAILED)
    counted = failed.order_by().values("market__venue_id").annotate(failures=Count("pk"))
    return set(counted.filter(failures__gte=MOST_FAILURES).values_list("market__venue_id", flat=True))


def propose(agent: Agent, held: Iterable[Position]) -> Iterator[Trade]:
    """Queue a redeem trade for each of these positions that has cash to free. Prefetch their holdings."""
    likely = [position for position in held if _may_free_cash(agent, position)]
    if not likely or not agent.is_running or halting.why_halted(agent):
        return
    held_up = pauses.busy(agent).keys() | pauses.cooling_down(agent, Trade.Purpose.CONVERT).keys()
    held_up |= given_up(agent, Operation.Kind.MERGE, Operation.Kind.CONVERT)
    for position in likely:
        if not sales.markets_of(position.holdings.all()).keys() & held_up:
            try:
                yield from _queue(agent, position)
            except Refused:
                continue  # A person has just queued another trade of it.


def next_step(agent: Agent, position: Position) -> Conversion | None:
    """The merge or conversion to make now, if there is one."""
    holdings = sales.holdings_of(position)
    return _first(agent, position, holdings, _with_results(agent, holdings))


def _queue(agent: Agent, position: Position) -> Iterator[Trade]:
    holdings = sales.holdings_of(position)
    shares, markets = {each.outcome: each.shares for each in holdings}, _with_results(agent, holdings)
    if cash := cash_freed(shares, markets, position.relations, converts=agent.converts):
        reason = f"Merging or converting frees {dollars(cash)} now, and gives up no guaranteed payout."
        yield queue.redemption(agent, sales.markets_of(holdings), queue.Origin(reason), position)


def _may_free_cash(agent: Agent, position: Position) -> bool:
    """Whether its prefetched holdings alone allow a merge or a conversion. It takes no query."""
    holdings = position.holdings.all()
    return _first(agent, position, holdings, sales.markets_of(holdings)) is not None


def _first(
    agent: Agent, position: Position, holdings: Iterable[Holding], markets: dict[str, Market]
) -> Conversion | None:
    shares = {holding.outcome: holding.shares for holding in holdings}
    return next_conversion(shares, markets, position.relations, converts=agent.converts)


def _with_results(agent: Agent, holdings: Sequence[Holding]) -> dict[str, Market]:
    """The held markets, and the settled ones of their events, one of which may have won."""
    settled = agent.feed.markets.filter(
        event_id__in={each.market.event_id for each in holdings}, settled=True
    )
    return {row.venue_id: row.market for row in settled} | sales.markets_of(holdings)
