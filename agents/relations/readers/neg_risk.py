"""The one relation that the venue itself enforces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agents.markets.market import Market
from agents.relations.claims import Bet, Reader, relation_among
from agents.relations.relation import Basis, Kind, Relation


@dataclass(frozen=True, slots=True)
class Entry:
    bet: Bet
    subject: str


def read(market: Market) -> list[Entry]:
    return [Entry(Bet.on(market), market.neg_risk_group)] if market.neg_risk_group else []


def relate(entries: Sequence[Entry]) -> Iterator[Relation]:
    # Not exactly one: an event can end with every listed market NO.
    reason = "Polymarket lets at most one market of a neg-risk event resolve YES."
    yield replace(
        relation_among(Kind.AT_MOST_ONE, [entry.bet for entry in entries], reason), basis=Basis.VENUE
    )


# The venue has no name among the readers, so that no alarm can suspend it.
READER = Reader("", read, relate)
