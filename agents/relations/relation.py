import hashlib
from collections.abc import Sequence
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

    def can_break(self, payouts: Sequence[Decimal | None]) -> bool:
        """Whether these payouts break the relation, if each unknown one is as awkward as it can be."""
        least = [0 if payout is None else payout for payout in payouts]
        most = [1 if payout is None else payout for payout in payouts]
        return not self._allows(most, least)

    def must_break(self, payouts: Sequence[Decimal | None]) -> bool:
        """Whether these payouts break the relation, whatever the unknown ones turn out to be."""
        least = [0 if payout is None else payout for payout in payouts]
        most = [1 if payout is None else payout for payout in payouts]
        return not self._allows(least, most)

    def _allows(self, capped: Sequence[Decimal | int], floored: Sequence[Decimal | int]) -> bool:
        """Judge it, with `capped` where it bounds a payout from above and `floored` from below."""
        match self:
            case Kind.IMPLIES:
                return capped[0] <= floored[1]
            case Kind.EQUIVALENT:
                return max(capped) <= min(floored)
            case Kind.AT_MOST_ONE:
                return sum(capped) <= 1
            case Kind.AT_LEAST_ONE:
                return sum(floored) >= 1
            case Kind.EXACTLY_ONE:
                return sum(capped) <= 1 <= sum(floored)


class Basis(StrEnum):
    VENUE = "venue"
    STRUCTURE = "structure"
    MODEL = "model"
    PERSON = "person"


@dataclass(frozen=True, slots=True)
class Unread:
    """A passage of a market's text that was not understood, or that the related markets do not bear out."""

    market: str
    text: str


@dataclass(frozen=True, slots=True)
class Relation:
    """A logical link between outcomes. For `implies`, the first implies the second."""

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
    # Whether all of its markets' text is accounted for. None where nobody has tried.
    accounted: bool | None = None
    unread: tuple[Unread, ...] = ()
    # The same for relations that one reader finds in the same wording, whatever the names, levels and dates.
    template: str = ""

    @property
    def verified(self) -> bool:
        """Whether it may be traded with no person. The venue's word, or a person's, needs no account."""
        return self.trusted and (
            self.basis is not Basis.STRUCTURE if self.accounted is None else self.accounted
        )

    @property
    def markets(self) -> tuple[str, ...]:
        return tuple(outcome.market for outcome in self.outcomes)

    @property
    def cancellation_differs(self) -> bool:
        """Whether its markets treat a cancellation so differently that one could break the relation."""
        if self.basis is Basis.VENUE or all(payout is None for payout in self.if_cancelled):
            return False
        return self.kind.can_break(self.if_cancelled)

    @property
    def key(self) -> str:
        """The same for two relations that say the same of the same outcomes, whoever found them."""
        outcomes = self.outcomes if self.kind is Kind.IMPLIES else sorted(self.outcomes)
        text = " ".join([self.kind, *map(str, outcomes)])
        return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
