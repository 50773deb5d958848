"""One candidate's lead in one round of an election: a margin of victory, the win, second place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.competitions import cut_off
from agents.relations.conditions import asks_for_more, condition_of
from agents.relations.entrants import entrant
from agents.relations.ordinals import ORDINAL, number_of
from agents.relations.paraphrases import as_a_will_question
from agents.relations.ranges import Edge, Range, between, downwards, upwards
from agents.relations.readers.brackets import bounds
from agents.relations.relation import Kind, Relation
from agents.relations.text import cached, is_yes_no, plain, words

_QUESTION = re.compile(r"^will (.+?) ((?:win|finish|come|place) .+)")
_A_VOTE = re.compile(r"\b(?:election|primary|caucus|runoff|race)")
_SHARE = r"\d{1,2}(?:\.\d{1,2})?"
_POINTS = r"(?:%| (?:percentage )?points)"
_FEAT = re.compile(
    rf"(?:win|(?:finish|come|place)(?: in)? (?P<place>{ORDINAL})(?: place)? in) (?P<contest>.+?)"
    rf"(?: by (?:a margin of )?(?P<margin>(?:between )?(?P<low>{_SHARE})%?(?: ?- ?| and | to"
    rf" )(?P<high>{_SHARE}){_POINTS}"
    rf"|(?:less than |under |<)(?P<under>{_SHARE}){_POINTS}"
    rf"|(?:more than |over |>|(?P<least>at least ))(?P<over>{_SHARE}){_POINTS}"
    rf"|(?P<onwards>{_SHARE})(?:{_POINTS}(?: or more|\+)|(?: or more|\+){_POINTS}))(?: of the vote)?)?\s*\??"
)
_ROUNDS = {
    "first": re.compile(r"\b(?:first|1st)[ -]round\b"),
    "second": re.compile(r"\b(?:(?:second|2nd)[ -]round|run-?off)\b"),
}
_FILLER = words("the of in first st second nd round runoff run off election race")
# All that it takes to name a lead. Any other word may be a further condition, or another count.
_PLAIN_WORDS = words(
    "candidate candidates person individual party win wins winner elected receives most greatest"
    " highest number"
    " plurality valid votes vote cast popular margin victory between top two first second third"
    " st nd rd round"
    " voting runoff next election by more less than over under least or and inclusive exclusive"
    " points percentage"
    " compared with place"
)
_BY_VOTES = re.compile(
    r"\b(?:most|greatest number of|highest number of|plurality of(?: the)?) (?:valid )?votes\b|popular vote"
)
_A_MARGIN = re.compile(r"\bmargin of victory\b|\bwins\b.{1,120} by\b")
_WINS = re.compile(r"\b(?:wins?|winner|elected)\b")
# The most votes may not win these.
_INDIRECT = re.compile(
    r"\b(?:seats|electoral|delegates|parliament\w*|legislat\w+|assembly|general election|coalition"
    r"|ranked.choice"
    r"|(?:second|2nd)[ -]round|run-?off|sworn|inaugurat\w+|nomin\w+|(?:us|u\.s\.|united states) presidential)"
)
_ANOTHER_COUNT = re.compile(
    r"\b(?:polls?|polling|county|counties|city of|among|early|mail|preference|choice|absolute value"
    r"|either|loses?"
    r"|election night|seats?|exit|not|fails?|(?:listed|specified) (?!candidate|party)\w+)\b"
)


class Candidacy(NamedTuple):
    candidate: str
    contest: frozenset[str]
    year: int
    round: str


class Lead(NamedTuple):
    """A claim on the candidate's lead over the best of the others, in points."""

    subject: Candidacy
    claim: Claim
    cut_off: date


def read(market: Market) -> list[Lead]:
    if market.sports_type or market.neg_risk_other:
        return []
    asked = _QUESTION.match(as_a_will_question(plain(market.question)))
    found = asked and _feat(asked[2])
    if not (asked and found and is_yes_no(market)) or re.search(r"\b(?:or|any|another|other)\b", asked[1]):
        return []
    contest = _contest(found, market.rules)
    if (
        contest is None
        or asks_for_more(market, _PLAIN_WORDS)
        or (found["margin"] and re.search(r"\bor (?!more)", plain(market.title)))
    ):
        return []
    subject, bet = Candidacy(entrant(asked[1]), *contest), Bet.on(market)
    if found["margin"]:
        claim = Claim(bet, subject, *_margin(found, market.rules))
    elif found["place"] and number_of(found["place"]) > 1:
        # Whoever leads is not second, though one who is not second need not lead.
        claim = Claim(bet.opposite, subject, Range(), upwards(0))
    else:
        claim = Claim(bet, subject, upwards(0), upwards(0))
    return [Lead(subject, claim, cut_off(market.rules))]


@cached
def _feat(predicate: str) -> re.Match[str] | None:
    predicate = predicate.replace("by double digits", "by 10% or more")
    return _FEAT.fullmatch(predicate) if _A_VOTE.search(predicate) else None


@cached
def _contest(found: re.Match[str], rules: str) -> tuple[frozenset[str], int, str] | None:
    """The contest's words, its year and its round, if the rules settle the market on the votes cast in it."""
    name, text = found["contest"], plain(rules)
    condition = condition_of(rules)
    rounds = [each for each, pattern in _ROUNDS.items() if pattern.search(f"{name} {condition}")]
    year = dates.ANY_YEAR.search(name) or dates.ANY_YEAR.search(text)
    if year is None or len(rounds) > 1 or _ANOTHER_COUNT.search(condition):
        return None
    if found["margin"]:
        # Unless the condition names its round, a round that is mentioned elsewhere may be the one meant.
        by_votes = _A_MARGIN.search(condition) and (
            rounds or not any(p.search(text) for p in _ROUNDS.values())
        )
    elif _BY_VOTES.search(condition):
        ranks = {*map(number_of, re.findall(rf"({ORDINAL})[ -](?:most|greatest|highest)", condition))}
        by_votes = (ranks or {1}) == {number_of(found["place"] or "1")}
    else:
        elected = not found["place"] and _WINS.search(condition) and " and " not in condition
        by_votes = elected and (rounds == ["second"] or not _INDIRECT.search(f"{name} {text}"))
    parts = re.findall(
        r"\w+", dates.ANY_YEAR.sub("", _ROUNDS["first"].sub("", _ROUNDS["second"].sub("", name)))
    )
    return (frozenset(parts) - _FILLER, int(year[0]), "".join(rounds)) if by_votes else None


def _margin(found: re.Match[str], rules: str) -> tuple[Range, Range]:
    if found["low"]:
        return bounds(between(Decimal(found["low"]), Decimal(found["high"])), rules)
    if found["under"]:
        possibly, surely = bounds(downwards(Decimal(found["under"]), strict=True), rules)
        return possibly._replace(low=Edge(Decimal(0))), surely._replace(low=Edge(Decimal(0), 1))
    level = Decimal(found["over"] or found["onwards"])
    return upwards(level), upwards(level, strict=bool(found["over"] and not found["least"]))


def relate(leads: Sequence[Lead]) -> Iterator[Relation]:
    gives_up = {lead.claim.bet.outcome.market: lead.cut_off for lead in leads}
    for relation in ladder([lead.claim for lead in leads], _explain):
        if relation.kind is Kind.EQUIVALENT:
            continue  # One question twice over may be two races. `duplicates` decides that.
        first, second = (gives_up[market] for market in relation.markets)
        # One market may give up waiting for the count before the other.
        late = relation.kind is not Kind.AT_MOST_ONE and second < first
        yield replace(relation, if_cancelled=(None, Decimal(0))) if late else relation


def _explain(narrow: Claim, wide: Claim) -> str:
    if wide.possibly == Range():
        return "In one count of votes, a candidate who is ahead is in no lower place."
    if wide.surely == upwards(0):
        return "In one count of votes, a candidate who wins by any margin has won."
    return f"In one count of votes, a lead in points that is {narrow.possibly} is {wide.surely}."


READER = Reader("elections", read, relate, allows=("time", "measure", "cancellation"))
