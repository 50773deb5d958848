"""The steps by which the agent's graph starts and stops an agent."""

from agents.desk import clock, events, ledger, locks, venues
from agents.desk.money import dollars
from agents.errors import DutchbookError
from agents.models import Agent, TradeStatus
from agents.venues.paper import PaperBroker

Lifecycle = Agent.Lifecycle


def check_credentials(agent: Agent) -> bool:
    """Move a disabled agent on to waiting for funds, or say why it stays disabled."""
    try:
        venues.broker_of(agent)
    except DutchbookError as error:
        _advance(agent, Lifecycle.DISABLED, Lifecycle.DISABLED, str(error))
        return False
    return _advance(agent, Lifecycle.DISABLED, Lifecycle.WAITING_FUNDS).lifecycle == Lifecycle.WAITING_FUNDS


def bootstrap(agent: Agent) -> bool:
    """Open the account, the first time only, and start running."""
    with locks.account(agent) as agent:
        if agent.lifecycle != Lifecycle.WAITING_FUNDS:
            return False
        if not agent.entries.exists():
            PaperBroker(agent, venues.feed_of(agent.feed)).deposit(agent.capital)
            ledger.deposit(agent, agent.capital, "Paper bankroll")
            events.record(agent, "agent.funded", f"Funded with {dollars(agent.capital)} of paper money.")
        locks.update(agent, next_cycle_at=clock.now() + agent.interval)
        _advance(agent, Lifecycle.WAITING_FUNDS, Lifecycle.RUNNING)
    return True


def stop(agent: Agent) -> None:
    """While a basket is executing, the agent stays at stopping, and the sweep asks again."""
    if not agent.trades.filter(status=TradeStatus.EXECUTING).exists():
        _advance(agent, Lifecycle.STOPPING, Lifecycle.STOPPED)


def check_allowances(agent: Agent) -> None:
    readiness = venues.broker_of(agent).readiness()
    if (readiness.problem, readiness.allowance) == (agent.wallet_problem, agent.allowance):
        return
    with locks.account(agent) as agent:
        if readiness.problem and readiness.problem != agent.wallet_problem:
            events.record(agent, "agent.halted", readiness.problem, level=events.Level.ALARM)
        elif agent.wallet_problem and not readiness.problem:
            events.record(agent, "agent.resumed", "The wallet is ready to trade.")
        locks.update(agent, wallet_problem=readiness.problem, allowance=readiness.allowance)


def _advance(agent: Agent, source: Agent.Lifecycle, destination: Agent.Lifecycle, reason: str = "") -> Agent:
    with locks.account(agent) as agent:
        if agent.lifecycle == source and (source, agent.lifecycle_reason) != (destination, reason):
            locks.update(agent, lifecycle=destination, lifecycle_reason=reason)
            level = events.Level.WARNING if reason else events.Level.INFO
            message = f"{agent} is {destination.label.lower()}. {reason}".strip()
            events.record(agent, f"agent.{destination}", message, level=level)
    return agent
