"""Which of a live position's shares can be turned into cash before their markets resolve."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.models import User
from django.db.models import Count

from agents.arbitrage.verifier import worst_payout
from agents.desk import events, locks
from agents.desk.accounting import positions
from agents.desk.errors import Refused
from agents.desk.live import funding
from agents.desk.policy import pauses
from agents.desk.trading import queue, sales
from agents.markets.market import Outcome, Side
from agents.models import Agent, Holding, Operation, Position, StoredMarket, Trade
from agents.money import dollars

# Fewer shares than this are not worth a transaction.
LEAST_SHARES = Decimal(1)
# After so many failures in a market, the agent leaves it to a person.
MOST_FAILURES = 3


@dataclass(frozen=True, slots=True)
class Chance:
    """Merge YES with NO in one market, or convert NO in several markets of one neg-risk event."""

    markets: tuple[StoredMarket, ...]
    shares: Decimal

    @property
    def is_merge(self) -> bool:
        return len(self.markets) == 1

    @property
    def cash(self) -> Decimal:
        return self.shares * max(len(self.markets) - 1, 1)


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


def propose(agent: Agent) -> Iterator[Trade]:
    """Queue a redeem trade for each position that has cash to free."""
    held_up = pauses.busy(agent).keys() | pauses.cooling_down(agent).keys()
    held_up |= given_up(agent, Operation.Kind.MERGE, Operation.Kind.CONVERT)
    for position in positions.open_positions(agent):
        markets = sales.markets_of(position.holdings.all())
        if not markets.keys() & held_up and (chance := best(position)):
            how = "Merging its YES and NO shares" if chance.is_merge else "Converting its NO shares"
            origin = queue.Origin(
                f"{how} frees {dollars(chance.cash)} now, and gives up no guaranteed payout."
            )
            try:
                yield queue.redemption(agent, markets, origin, position)
            except Refused:
                continue  # A person has just queued another trade of it.


def best(position: Position) -> Chance | None:
    holdings = [
        holding
        for holding in sales.holdings_of(position)
        if holding.shares >= LEAST_SHARES and not holding.market.settled
    ]
    converts = Agent.objects.filter(pk=position.agent_id, converts=True).exists()
    return next(_merges(holdings), None) or (
        next(_conversions(position, holdings), None) if converts else None
    )


def _merges(holdings: list[Holding]) -> Iterator[Chance]:
    shares = {holding.outcome: holding.shares for holding in holdings}
    for holding in holdings:
        if other := shares.get(holding.outcome.opposite):
            yield Chance((holding.market,), min(holding.shares, other))


def _conversions(position: Position, holdings: list[Holding]) -> Iterator[Chance]:
    by_event: defaultdict[str, list[Holding]] = defaultdict(list)
    for holding in holdings:
        if holding.side == Side.NO and (group := holding.market.market.neg_risk_group):
            by_event[group].append(holding)
    for rivals in by_event.values():
        chance = Chance(tuple(each.market for each in rivals), min(each.shares for each in rivals))
        if len(rivals) > 1 and _keeps_the_guarantee(position, chance):
            yield chance


def _keeps_the_guarantee(position: Position, chance: Chance) -> bool:
    """NO shares pay one dollar more when every rival loses, which a wider basket may depend on."""
    before = positions.shares_of(position)
    converted = {Outcome(row.venue_id, Side.NO) for row in chance.markets}
    after = {outcome: shares - chance.shares * (outcome in converted) for outcome, shares in before.items()}
    left = {outcome: shares for outcome, shares in after.items() if shares}
    kept = worst_payout(left, position.relations) if left else 0
    return kept + chance.cash >= worst_payout(before, position.relations)
