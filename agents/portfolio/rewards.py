"""Booking the venue's holding rewards and rebates as income."""

import logging
from collections import defaultdict
from decimal import Decimal

from agents.messages.portfolio import Reconciliation
from agents.models import Account, Agent, LedgerEntry
from agents.money import MILLIONTH, total
from agents.platform import events
from agents.portfolio import ledger
from agents.portfolio.ledger import Move
from agents.venues.broker import BrokerError
from agents.venues.polymarket import portfolio
from agents.venues.polymarket.endpoints import Endpoints

logger = logging.getLogger(__name__)


def unbooked(agent: Agent, surplus: Decimal) -> dict[str, Decimal]:
    """The listed rewards that the ledger lacks, by transaction, as far as the wallet's surplus covers them.

    The Data API only explains cash that the chain shows. Until it lists a reward, that stays a surplus.
    """
    endpoints = Endpoints.from_settings()
    if not agent.is_live or surplus <= 0 or not endpoints.data:
        return {}
    try:
        listed = portfolio.rewards(endpoints, agent.wallet_address, agent.entries.earliest("pk").created_at)
    except BrokerError as error:
        logger.warning("The rewards of %s could not be listed: %s", agent, error)
        return {}
    booked = set(agent.entries.filter(kind=LedgerEntry.Kind.REWARD).values_list("transaction", flat=True))
    paid: defaultdict[str, Decimal] = defaultdict(Decimal)
    for row in listed:
        if row.transaction_hash and row.usdc_size and row.usdc_size.is_finite():
            paid[row.transaction_hash.lower()] += row.usdc_size
    covered = {}
    for transaction, amount in paid.items():
        if transaction not in booked and 0 < amount <= surplus:
            covered[transaction] = amount.quantize(MILLIONTH)
            surplus -= covered[transaction]
    return covered


def book(agent: Agent, rewards: dict[str, Decimal]) -> None:
    """Book rewards as income. Call it under the account's lock."""
    for transaction, amount in rewards.items():
        moves = [Move(Account.PROFIT, Account.FREE, amount)]
        ledger.post(agent, LedgerEntry.Kind.REWARD, moves, memo="Paid by Polymarket", transaction=transaction)
    events.record(agent, "agent.rewarded", Reconciliation.REWARDED(amount=total(rewards.values())))
