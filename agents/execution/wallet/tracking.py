"""Following a transaction that has been sent, whether it approves, redeems, merges or converts."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from agents.messages.orders import Redeeming
from agents.platform import clock, venues
from agents.venues.broker import BrokerError
from agents.venues.polymarket.transactions import Progress

POLL = timedelta(seconds=1)
# How long a transaction may stay out of sight. The relayer's batches lapse after ten minutes.
PATIENCE = timedelta(minutes=11)


class TransactionFailed(BrokerError):
    """It reverted, the relayer gave it up, or it is too late for it to arrive."""


def follow(address: str, reference: str, sent_at: datetime, settle: Callable[[Progress], bool]) -> bool:
    """True once the transaction has taken effect, and False while it may. Otherwise raise TransactionFailed.

    `settle` records the effect if there is one, and says whether there was. It is asked even where the
    reference was lost or the relayer is silent, since the chain may show the effect all the same.
    """
    overdue, progress = clock.now() - sent_at > PATIENCE, Progress()
    if reference:
        with suppress(BrokerError):
            progress = venues.signer_at(address).progress(reference)
    try:
        if settle(progress):
            return True
    except BrokerError:
        return False
    if progress.failure or overdue:
        raise TransactionFailed(progress.failure or Redeeming.NEVER_SHOWN())
    return False
