"""What can come of sending a transaction. Unlike the signer, this loads without the SDK."""

from dataclasses import dataclass
from datetime import timedelta

from agents.venues.broker import BrokerError


class NotSent(BrokerError):
    """The transaction was refused. After any other BrokerError, it may still be on its way."""


class Busy(NotSent):
    """It was refused only for now: for a rate limit, or because the wallet has another under way."""

    def __init__(self, message: str, wait: timedelta) -> None:
        super().__init__(message)
        self.wait = wait


@dataclass(frozen=True, slots=True)
class Progress:
    transaction: str = ""
    failure: str = ""
    confirmed: bool = False
