"""Holding the ledger against the venue. Nothing opens while the two disagree."""

from collections import defaultdict
from decimal import Decimal

from django.db.models import Max

from agents.desk import events, locks, metrics, positions, venues
from agents.desk.money import ZERO, plain
from agents.models import CASH, Account, Agent, Balance
from agents.models.trades import UNDER_WAY

# What the venue should show: the desk's own cash and shares, and the rest of the wallet.
AT_THE_VENUE = (Account.FREE, Account.RESERVED, Account.HELD, Account.EXTERNAL)


def sync(agent: Agent) -> None:
    """Refresh the held markets, value the positions, and compare all balances with the venue's."""
    positions.refresh_markets(agent)
    tradable = (market for market in positions.markets_held(agent).values() if market.tradable)
    positions.revalue(positions.open_positions(agent), venues.fresh_books(agent, tradable))
    reconcile(agent)
    metrics.record_valuation(agent)


def reconcile(agent: Agent) -> None:
    found = differences(agent)
    if found is None:
        return
    stored = {asset: plain(amount) for asset, amount in found.items()}
    with locks.account(agent) as agent:
        if stored == agent.differences:
            return
        locks.update(agent, differences=stored)
        if found:
            message = f"The venue and the ledger disagree, so nothing will open. {' '.join(describe(found))}"
            events.record(agent, "agent.halted", message, level=events.Level.ALARM)
        else:
            events.record(agent, "agent.resumed", "The venue and the ledger agree again.")


def differences(agent: Agent) -> dict[str, Decimal] | None:
    """The venue's balance less the ledger's, by asset. None while a trade is moving them."""
    before = _mark(agent)
    if before is None:
        return None
    gaps = defaultdict(Decimal, venues.broker_of(agent).balances(positions.markets_held(agent)))
    for balance in Balance.objects.filter(agent=agent, account__in=AT_THE_VENUE).exclude(amount=ZERO):
        gaps[balance.asset] -= balance.amount
    return {asset: gap for asset, gap in gaps.items() if gap} if _mark(agent) == before else None


def describe(gaps: dict[str, Decimal]) -> list[str]:
    return [_describe(asset, gap) for asset, gap in gaps.items()]


def _describe(asset: str, gap: Decimal) -> str:
    what = "dollars" if asset == CASH else f"shares of token {asset}"
    return f"The venue has {plain(abs(gap))} {what} {'more' if gap > 0 else 'less'} than the ledger."


def _mark(agent: Agent) -> int | None:
    """The last entry's id, if the account is at rest."""
    if agent.trades.filter(status__in=UNDER_WAY).exists():
        return None
    return agent.entries.aggregate(last=Max("pk"))["last"] or 0
