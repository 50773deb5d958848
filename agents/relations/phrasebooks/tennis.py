"""The venue's templates for tennis matches."""

from agents.relations.phrasebooks.sports import (
    COUNT,
    EVEN,
    LINE,
    MATCH_NOT_PLAYED,
    MATCH_QUESTION,
    MINUS,
    OTHERWISE_SECOND,
    OTHERWISE_UNDER,
    OVER_UNDER,
    PLUS,
    RESOLVES,
    TWO_WAY,
    UNFINISHED,
    VERSUS,
    Template,
    resolves,
)

_MATCH = rf"<competition>: {VERSUS}"
_LINES = (*MATCH_NOT_PLAYED, rf"{UNFINISHED} {EVEN}")
_FIRST_SET = (*MATCH_NOT_PLAYED, rf"if the first set is not completed for any reason {EVEN}")

TEMPLATES = (
    Template(
        MATCH_QUESTION,
        TWO_WAY,
        resolves("<first>", "<first> advances against <second>"),
        (
            resolves("<second>", "<second> advances against <first>"),
            rf"{UNFINISHED} and one player advances due to the opponent's retirement default or"
            rf" disqualification {RESOLVES} the player who advances",
            *MATCH_NOT_PLAYED,
        ),
    ),
    Template(
        rf"set 1 winner: {VERSUS}",
        TWO_WAY,
        resolves("<first>", "<first> wins the first set"),
        (
            resolves("<second>", "<second> wins the first set"),
            rf"{UNFINISHED} and the first set is concluded with a winner determined this market will resolve"
            " based on that completed set",
            *_FIRST_SET,
        ),
        title=rf"{_MATCH} set 1 winner",
    ),
    Template(
        rf"set handicap: <first> {MINUS} vs <second> {PLUS}",
        TWO_WAY,
        resolves(
            "<first>",
            rf"<first> wins by {COUNT} or more sets than <second> based on the final completed score",
        ),
        (OTHERWISE_SECOND, *_LINES),
        title=rf"{_MATCH} set handicap \+/-{LINE}",
    ),
    Template(
        rf"{VERSUS}: total sets o/u {LINE}",
        OVER_UNDER,
        resolves("over", rf"the total number of sets completed equals or exceeds {COUNT}"),
        (
            OTHERWISE_UNDER,
            r"a super tie breaker is considered as one \(1\) set for total set markets",
            *_LINES,
        ),
        title=rf"{_MATCH} total sets: o/u {LINE}",
    ),
    Template(
        rf"{VERSUS}: match o/u {LINE}",
        OVER_UNDER,
        resolves("over", rf"the total number of games completed across all sets equals or exceeds {COUNT}"),
        (
            OTHERWISE_UNDER,
            r"all tiebreaks-including any champions/super tiebreak-count as one \(1\) game toward the total",
            *_LINES,
        ),
        title=rf"{_MATCH} match o/u {LINE}",
    ),
    Template(
        rf"{VERSUS}: set 1 games o/u {LINE}",
        OVER_UNDER,
        resolves("over", rf"the total number of games completed in the first set equals or exceeds {COUNT}"),
        (OTHERWISE_UNDER, r"any first-set tiebreak counts as one \(1\) game toward the total", *_FIRST_SET),
        title=rf"{_MATCH} set 1 o/u {LINE}",
    ),
)
