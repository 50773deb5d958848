"""An agent's headline figures, and its equity curve."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import Count, Q, Sum

from agents.models import Account, Agent, Posting, TradeStatus, Valuation
from agents.money import ZERO, total
from agents.platform import clock
from agents.portfolio import funnel, ledger


@dataclass(frozen=True, slots=True)
class Metrics:
    cycles: int
    last_poll_at: datetime | None
    free_cash: Decimal
    reserved_cash: Decimal
    invested: Decimal
    # It includes the rewards, which belong to no trade or position.
    realised_profit: Decimal
    rewards: Decimal
    unrealised_profit: Decimal
    total_profit: Decimal
    portfolio_value: Decimal
    open_positions: int
    opportunities_found: int
    opportunities_executed: int
    trades_done: int
    trades_failed: int


def of(agent: Agent) -> Metrics:
    cash = ledger.cash(agent)
    held = list(agent.positions.open().only("agent", "profit", "realised"))
    unrealised = total(position.unrealised for position in held)
    realised = 0 - cash[Account.PROFIT]
    rewards = Posting.objects.filter(entry__agent=agent, entry__kind=ledger.Kind.REWARD, account=Account.FREE)
    found, executed = funnel.found_and_executed(agent)
    counts = agent.trades.aggregate(
        trades_done=Count("pk", filter=Q(status=TradeStatus.FILLED)),
        trades_failed=Count("pk", filter=Q(status=TradeStatus.FAILED)),
    )
    return Metrics(
        cycles=agent.cycles,
        last_poll_at=agent.last_poll_at,
        free_cash=cash[Account.FREE],
        reserved_cash=cash[Account.RESERVED],
        invested=cash[Account.INVESTED],
        realised_profit=realised,
        rewards=rewards.aggregate(sum=Sum("amount"))["sum"] or ZERO,
        unrealised_profit=unrealised,
        total_profit=realised + unrealised,
        portfolio_value=cash[Account.FREE] + cash[Account.RESERVED] + cash[Account.INVESTED] + unrealised,
        open_positions=len(held),
        opportunities_found=found,
        opportunities_executed=executed,
        **counts,
    )


def record_valuation(agent: Agent) -> None:
    """Add a point to the equity curve, unless nothing has changed."""
    now, last = of(agent), agent.valuations.order_by("created_at", "pk").last()
    if last is None or (last.portfolio_value, last.profit) != (now.portfolio_value, now.total_profit):
        Valuation.objects.create(
            agent=agent, portfolio_value=now.portfolio_value, profit=now.total_profit, created_at=clock.now()
        )
