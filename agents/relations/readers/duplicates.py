"""The same market, listed twice."""

import hashlib
import re
from collections.abc import Hashable, Iterator, Sequence

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Mention, Reader, relation_among
from agents.relations.relation import Kind, Relation
from agents.relations.text import leans_on_event, plain, words_only_in_title, yes_clause
from agents.relations.windows import MENTIONS_CREATION

# These mean something else in another event, or on another day.
_DEPENDS_ON_LISTING = re.compile(
    r"\b(?:other|another|next|again|(?:person|player|team|candidate|party|option|company|movie) [a-z]{1,2})\b"
)
_DEPENDS_ON_SIBLINGS = re.compile(r"\b(?:listed|bracket|among|of the following|this market group)\b")
_POINTS_OUTSIDE = re.compile(r"\b(?:listed|named|specified|incumbent|sitting|relevant|in question)\b")
_OPEN_ENDED = re.compile(r"\b(?:by|before|until|any)\b")


def read(market: Market) -> list[Mention]:
    # Few markets have a twin, so the rules are looked at only once one turns up.
    if market.sports_type or market.neg_risk_other or market.ends_at is None:
        return []
    wording = "\0".join((market.question, market.rules, *market.labels, market.resolution_source))
    digest = hashlib.blake2b(wording.encode(errors="replace"), digest_size=16).digest()
    return [Mention(market.id, (digest, market.ends_at, market.game_starts_at))]


def relate(markets: Sequence[Market]) -> Iterator[Relation]:
    first, *twins = markets
    groups = [market.neg_risk_group for market in markets if market.neg_risk_group]
    # The venue lets only one of two twins in a neg-risk event win.
    if len(set(groups)) < len(groups) or not _stands_alone(first):
        return
    if groups and _DEPENDS_ON_SIBLINGS.search(plain(first.rules)):
        return
    reason = "Both have the same question, the same rules and the same end date."
    for twin in twins:
        if _left_to_headings(twin) == _left_to_headings(first):
            yield relation_among(Kind.EQUIVALENT, (Bet.on(first), Bet.on(twin)), reason)


def _left_to_headings(market: Market) -> Hashable:
    """What its short name adds and, where the text points outside itself, what its event is called."""
    points_outside = _POINTS_OUTSIDE.search(f"{plain(market.question)} {plain(market.rules)}")
    return words_only_in_title(market), points_outside and plain(market.event.title)


def _stands_alone(market: Market) -> bool:
    """Whether its words mean the same whenever and wherever they are listed."""
    rules = plain(market.rules)
    return bool(dates.ANY_YEAR.search(rules)) and not (
        _DEPENDS_ON_LISTING.search(plain(market.question))
        or _OPEN_ENDED.search(yes_clause(market.rules))
        or leans_on_event(market)
        or MENTIONS_CREATION.search(rules)
    )


READER = Reader("duplicates", read, relate)
