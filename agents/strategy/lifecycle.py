"""The steps by which the agent's graph starts and stops an agent."""

from datetime import timedelta

from agents.errors import DutchbookError
from agents.execution import syncing
from agents.execution.wallet import allowances, funding, wallet_requests
from agents.messages.wallets import Allowance, Funding
from agents.models import Agent, StoredWallet, TradeStatus
from agents.platform import agent_state, clock, commands, events, locks, venues
from agents.portfolio import ledger
from agents.venues.paper import PaperBroker

Lifecycle = Agent.Lifecycle

# How often an agent that waits for funds looks for them.
FUNDS_POLL = timedelta(seconds=15)
# How long a check that found the wallet in order serves. A new opportunity does not wait for the chain:
# the venue is asked for the cash and the allowances before any order.
WALLET_CHECK_SERVES = {"cycle": timedelta(seconds=5), "look": timedelta(seconds=90)}
# A cycle that is this late means that the machine slept, or that the desk was down.
LONG_SLEEP = timedelta(minutes=5)


def check_credentials(agent: Agent) -> bool:
    """Move a disabled agent on to waiting for funds, or say why it stays disabled.

    A live agent stays until the orders worker, which alone has the key, has checked it.
    """
    try:
        if agent.is_live and agent.lifecycle == Lifecycle.DISABLED:
            wallet_requests.check_key(_claim_wallet(agent), agent)
            return False
        venues.broker_of(agent)
    except DutchbookError as error:
        agent_state.advance(agent, Lifecycle.DISABLED, Lifecycle.DISABLED, str(error))
        return False
    return (
        agent_state.advance(agent, Lifecycle.DISABLED, Lifecycle.WAITING_FUNDS).lifecycle
        == Lifecycle.WAITING_FUNDS
    )


def bootstrap(agent: Agent) -> bool:
    """Open the account, the first time only, and start running."""
    if agent.is_live and not _fund_from_wallet(agent):
        return False
    with locks.account(agent) as agent:
        if agent.lifecycle != Lifecycle.WAITING_FUNDS:
            return False
        if agent.is_live:
            locks.update(agent, wallet_problem=agent.wallet_problem or Allowance.UNCHECKED())
        elif not agent.entries.exists():
            PaperBroker(agent, venues.feed_of(agent.feed)).deposit(agent.capital)
            ledger.deposit(agent, agent.capital, "Paper bankroll")
            events.record(agent, "agent.funded", Funding.PAPER_BANKROLL(capital=agent.capital))
        locks.update(agent, next_cycle_at=clock.now() + agent.interval)
        agent_state.advance(agent, Lifecycle.WAITING_FUNDS, Lifecycle.RUNNING)
    return True


def wake_unfunded() -> None:
    waiting = Agent.objects.filter(lifecycle=Lifecycle.WAITING_FUNDS, commands=None)
    for agent in waiting.filter(next_cycle_at__lte=clock.now()):
        commands.request(agent, "hire")


def stop(agent: Agent) -> None:
    """Mark the agent stopped, unless a trade is executing, in which case the sweep asks again."""
    if not agent.trades.filter(status=TradeStatus.EXECUTING).exists():
        agent_state.advance(agent, Lifecycle.STOPPING, Lifecycle.STOPPED)


def catch_up(agent: Agent) -> None:
    """After a restore or a long sleep, compare the whole account with the venue before anything opens."""
    is_late = agent.last_poll_at and clock.now() - agent.last_poll_at > agent.interval + LONG_SLEEP
    if (is_late or agent.unreconciled) and agent.entries.exists():
        if agent.is_live:
            locks.update(agent, unreconciled=True)
        syncing.reconcile(agent)


def check_allowances(agent: Agent, command: str) -> None:
    """Check a live agent's approvals, and its ledger against the chain, before it proposes anything."""
    if must_check_wallet(agent, command) and agent.entries.exists():
        allowances.check(agent)
        syncing.reconcile_known(agent)


def must_check_wallet(agent: Agent, command: str) -> bool:
    """Whether a live agent's last check of the chain is too old for this command, or found a fault."""
    if not agent.is_live:
        return False
    if command not in WALLET_CHECK_SERVES or agent.wallet_problem or agent.is_short:
        return True
    since = clock.now() - WALLET_CHECK_SERVES[command]
    return not StoredWallet.objects.filter(agent=agent, checked_at__gt=since).exists()


def _claim_wallet(agent: Agent) -> str:
    """Claim the wallet that the settings name. Once an account is open, it keeps the wallet that it has."""
    if agent.entries.exists():
        return agent.wallet_address
    address = funding.configured_address()
    with locks.account(agent) as agent:
        funding.claim(agent, address)
    return address


def _fund_from_wallet(agent: Agent) -> bool:
    if agent.lifecycle != Lifecycle.WAITING_FUNDS or agent.entries.exists():
        return True
    locks.update(agent, next_cycle_at=clock.now() + FUNDS_POLL)
    try:
        funding.open_account(agent)
    except DutchbookError as error:
        agent_state.advance(agent, Lifecycle.WAITING_FUNDS, Lifecycle.WAITING_FUNDS, str(error))
        return False
    return True
