"""Events worded alike but for a place in one ranking: the richest, the second richest, the third."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Reader, relation_among
from agents.relations.ordinals import ORDINAL, number_of
from agents.relations.relation import Kind, Relation
from agents.relations.text import cached, fingerprint, is_yes_no, plain, sentences

_RANK = rf"(?:#(?P<figure>\d\d?)\b|(?P<word>{ORDINAL})(?! round))"
_ANY_RANK = re.compile(rf"{_RANK}|\btop\b(?! \d)")
# The entrant itself must be what is ranked. A company can own both the best model and the second best.
_ASKS = re.compile(
    rf" (?:(?:be(?: the)?|finish(?: in)?|rank|win the(?= \S+ most)) (?:{_RANK}|top\b(?! \d)|(?=\w+est\b)))"
)
_RANKS_THE_ENTRANT = re.compile(
    r"resolve (?:according to|based on|to) (?:the (?:\w+,? ){1,2}ranked|which \w+ this update ranks as"
    r"|the listed player who is drafted overall|the (?:\w+est|most-\w+) \w+ (?:in|by|on|globally)"
    r"|the (?:listed |political )?(?:candidate|party) (?:who|that) (?:receives|wins) the (?:most|greatest))\b"
)
_NOBODY_IN_PARTICULAR = re.compile(r"^(?:will (?:an?|any|another|other|some\w*|no\w*) |.* or )")
# Those that share a place may each be given either.
_SHARED_PLACE = re.compile(r"\b(?:tied? for|including ties|shared?s?|any (?:point|time|day|week)|peak\w*)\b")


@dataclass(frozen=True, slots=True)
class Place:
    bet: Bet
    subject: Hashable
    rank: int


def read(market: Market) -> list[Place]:
    if not (market.neg_risk_group and market.title) or market.sports_type or market.neg_risk_other:
        return []
    question = plain(market.question)
    asked = _ASKS.search(question)
    if asked is None or not is_yes_no(market):
        return []
    rank = number_of(asked["figure"] or asked["word"] or "1")
    rules = _ranking(market.rules, rank)
    if rules is None or _NOBODY_IN_PARTICULAR.match(question):
        return []
    ranking = _without(rank, question[asked.start() :]).replace(" the ", " ")
    # The wording often gives no year.
    day = market.ends_at and market.ends_at.date()
    subject = question[: asked.start()], fingerprint(ranking), rules, market.resolution_source, day
    return [Place(Bet.on(market), subject, rank)]


@cached
def _ranking(rules: str, rank: int) -> bytes | None:
    """The rules without the place, if they rank the entrant itself and ask for that place."""
    condition = next((text for text in sentences(rules) if "will resolve" in text), "")
    named = {_rank_of(found) for found in _ANY_RANK.finditer(condition) if found[0] != "top"}
    if (named or {1}) != {rank} or _SHARED_PLACE.search(plain(rules)):
        return None
    ranks_it = _RANKS_THE_ENTRANT.search(_without(rank, condition))
    dated = dates.ANY_DATE.search(plain(rules)) or "specified date" in condition
    return fingerprint(_without(rank, plain(rules))) if ranks_it and dated else None


def _rank_of(found: re.Match[str]) -> int:
    return number_of(found["figure"] or found["word"] or "1")


def _without(rank: int, text: str) -> str:
    rest = _ANY_RANK.sub(
        lambda found: "\0" if found[0] == "top" or _rank_of(found) == rank else found[0], text
    )
    return re.sub("\0[ -]?", "", rest)


def relate(places: Sequence[Place]) -> Iterator[Relation]:
    ranks = sorted(place.rank for place in places)
    if len(set(ranks)) == len(ranks):
        reason = (
            "Their rules differ only in the place, and one entrant holds at most one of places"
            f" {', '.join(map(str, ranks))}."
        )
        yield relation_among(Kind.AT_MOST_ONE, [place.bet for place in places], reason)


READER = Reader("places", read, relate, allows=("measure",))
