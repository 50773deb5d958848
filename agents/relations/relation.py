import hashlib
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from agents.markets.market import Outcome


class Kind(StrEnum):
    IMPLIES = "implies"
    EQUIVALENT = "equivalent"
    AT_MOST_ONE = "at_most_one"
    AT_LEAST_ONE = "at_least_one"
    EXACTLY_ONE = "exactly_one"


class Basis(StrEnum):
    VENUE = "venue"
    STRUCTURE = "structure"
    MODEL = "model"
    PERSON = "person"


@dataclass(frozen=True, slots=True)
class Relation:
    """A logical tie between outcomes. For `implies`, the first implies the second."""

    kind: Kind
    outcomes: tuple[Outcome, ...]
    basis: Basis = Basis.PERSON
    reason: str = ""
    trusted: bool = True
    # The reader that found it, for a relation read from the rules.
    reader: str = ""
    # What each outcome pays if the event is cancelled, in the order of `outcomes`. An entry is None
    # where that market's rules do not say, and the tuple is empty where none of them does.
    if_cancelled: tuple[Decimal | None, ...] = ()

    @property
    def markets(self) -> tuple[str, ...]:
        return tuple(outcome.market for outcome in self.outcomes)

    @property
    def key(self) -> str:
        """The same for two relations that say the same of the same outcomes, whoever found them."""
        outcomes = self.outcomes if self.kind is Kind.IMPLIES else sorted(self.outcomes)
        text = " ".join([self.kind, *map(str, outcomes)])
        return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
