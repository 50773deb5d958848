"""The same market, listed twice."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Reader, tie
from agents.relations.relation import Kind, Relation
from agents.relations.text import plain, words_only_in_title, yes_clause
from agents.relations.windows import MENTIONS_CREATION

# These mean something else in another event, or on another day.
_DEPENDS_ON_LISTING = re.compile(
    r"\b(?:other|another|next|again|(?:person|player|team|candidate|party|option|company|movie) [a-z]{1,2})\b"
)
_DEPENDS_ON_SIBLINGS = re.compile(r"\b(?:listed|bracket|among|of the following|this market group)\b")
_OPEN_ENDED = re.compile(r"\b(?:by|before|until|any)\b")


@dataclass(frozen=True, slots=True)
class Listing:
    bet: Bet
    subject: Hashable


def read(market: Market) -> list[Listing]:
    if market.sports_type or market.neg_risk_other or market.ends_at is None:
        return []
    question, rules = plain(market.question), plain(market.rules)
    if (
        not dates.ANY_YEAR.search(rules)
        or _DEPENDS_ON_LISTING.search(question)
        or _starts_when_listed(market)
    ):
        return []
    event = market.event.id if market.neg_risk_group and _DEPENDS_ON_SIBLINGS.search(rules) else None
    terms = market.labels, words_only_in_title(market), market.resolution_source
    return [Listing(Bet.on(market), (question, rules, terms, market.ends_at, market.game_starts_at, event))]


def _starts_when_listed(market: Market) -> bool:
    clause = yes_clause(market.rules)
    return bool(_OPEN_ENDED.search(clause) or MENTIONS_CREATION.search(plain(market.rules)))


def relate(listings: Sequence[Listing]) -> Iterator[Relation]:
    groups = [listing.bet.neg_risk_group for listing in listings if listing.bet.neg_risk_group]
    # The venue lets only one of two twins in a neg-risk event win.
    if len(set(groups)) == len(groups):
        reason = "Both have the same question, the same rules and the same end date."
        for twin in listings[1:]:
            yield tie(Kind.EQUIVALENT, (listings[0].bet, twin.bet), reason)


READER = Reader("duplicates", read, relate)
