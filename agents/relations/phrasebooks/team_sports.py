"""The venue's templates for games that are scored in goals, points or runs."""

from agents.relations.phrasebook import NAME
from agents.relations.phrasebooks.sports import (
    BOTH,
    CANCELLED,
    COUNT,
    EVEN,
    FIRST,
    LINE,
    MATCH_QUESTION,
    MINUS,
    OTHERWISE_NO,
    OTHERWISE_SECOND,
    OVER_UNDER,
    REMAINS_OPEN,
    RESOLVES,
    SCHEDULED,
    SECOND,
    SITE,
    SOURCES,
    TEAM,
    TWO_WAY,
    VERSUS,
    YES_NO,
    Template,
    resolves,
)

_POINTS = r"(?P<stated_unit>goals|runs|points)"
_LEAGUE = rf"(?P<stated_sport>college football|(?P<own_sport_name>{NAME}))"
_SCORE = r"(?P<own_goals>\d\d?) ?- ?(?P<own_against>\d\d?)"
_FIRST_45 = "within the first 45 minutes of regular play plus stoppage time"
_SECOND_45 = "the second half of regular play plus second-half stoppage time"
# Some rules have no line break after their introduction.
_RUN_ON = rf"(?:in the upcoming game {SCHEDULED} )?"
_LONG_RUN_ON = rf"(?:in the upcoming {_LEAGUE} game between {BOTH} {SCHEDULED.replace('>', '2>')}: )?"
_DRAW_TITLE = rf"draw(?: \({VERSUS}\))?"

# What a cancellation pays is declared in each relation's `if_cancelled`.
_NOT_PLAYED = (
    REMAINS_OPEN,
    CANCELLED,
    r"to know when a postponed game will be played please check the home team's schedule on mlb\.com for the"
    r" listed team and look for the game described as a makeup game",
)
# The reader keeps apart markets that count different play.
_WHOLE_GAME = (
    *_NOT_PLAYED,
    r"this market refers only to the outcome (?:within the first 90 minutes of regular play plus stoppage"
    r" time|when the ball becomes dead after 80 minutes of regular play)",
    "extra time and penalty shoot-outs are excluded",
    r"the result will be determined based on the final score including any overtime periods"
    r"(?: and shootouts)?",
    r"in the event of a shootout one goal will be added to the winning team's score for the purpose of"
    r" resolution",
    r"(?:if the game is started but not completed )?this market will resolve according to the official final"
    rf" score published on {SITE}",
)
_FIRST_HALF = (
    *_NOT_PLAYED,
    rf"in the first half of the {_LEAGUE} game between {BOTH} {SCHEDULED}",
    rf"this market refers only to the outcome {_FIRST_45}(?:\.{SOURCES[0]})?",
    "the result will be determined based on the score at halftime only",
)

TEMPLATES = (
    Template(
        rf"(?:{VERSUS}: )?o/u {LINE}",
        OVER_UNDER,
        resolves("over", rf"{BOTH} combine to score {COUNT} or more {_POINTS}(?: in this game)?"),
        (rf"if the combined total is less than {COUNT} {RESOLVES} under", *_WHOLE_GAME),
    ),
    Template(
        rf"spread: <first> {MINUS}",
        TWO_WAY,
        resolves("<first>", rf"{FIRST} wins? the game by {COUNT} or more {_POINTS}"),
        (OTHERWISE_SECOND, rf"if the game ends in a tie {RESOLVES} <second>", *_WHOLE_GAME),
        title=rf"spread -{LINE}",
    ),
    Template(
        rf"will {TEAM} win(?: on (?P<own_date>20\d\d-\d\d-\d\d))?",
        YES_NO,
        rf"{_RUN_ON}if {TEAM} wins {RESOLVES} yes",
        (OTHERWISE_NO, *_WHOLE_GAME),
    ),
    Template(
        rf"will (?:{VERSUS}|the match) end in a draw",
        YES_NO,
        rf"{_RUN_ON}if the game ends in a draw {RESOLVES} yes",
        (OTHERWISE_NO, *_WHOLE_GAME),
        title=_DRAW_TITLE,
    ),
    Template(
        rf"{VERSUS}: both teams to score",
        YES_NO,
        resolves("yes", rf"both {BOTH} each score at least one goal during the game"),
        (
            resolves(
                "no", r"either team fails to score \(i\.e\. if one or both teams finish with zero goals\)"
            ),
            *_WHOLE_GAME,
        ),
    ),
    Template(
        MATCH_QUESTION,
        TWO_WAY,
        rf"if {FIRST} wins? {RESOLVES} <first>|{resolves('<first>', f'{FIRST} wins? the game')}",
        (
            rf"if {SECOND} wins? {RESOLVES} <second>",
            resolves("<second>", rf"{SECOND} wins? the game"),
            rf"if the game is canceled entirely with no make-up game or ends in a tie {EVEN}",
            *_WHOLE_GAME,
        ),
    ),
    Template(
        rf"{TEAM} team total: o/u {LINE}",
        OVER_UNDER,
        resolves("over", rf"{TEAM} scores? {COUNT} or more {_POINTS} in this game"),
        (
            rf"if {TEAM} scores? less than {COUNT} {_POINTS} {RESOLVES} under",
            rf"this market is based solely on {TEAM}'s score not the combined score of both teams",
            *_WHOLE_GAME,
        ),
        title=rf"{TEAM} o/u {LINE}",
    ),
    Template(
        rf"exact score: <first> {_SCORE} <second>",
        YES_NO,
        rf"{_LONG_RUN_ON}this market will resolve based on the final score of the <first> vs\.? <second>"
        rf" match(?: {SCHEDULED})? (?:considering only the result at the end of|counting only) 90 minutes of"
        r" regulation plus stoppage time(?:; extra time and penalty shoot-outs are excluded)?",
        (
            rf"(?:if the actual score is not one of the explicitly listed outcomes {RESOLVES}"
            r"|a score that is not listed resolves to) any other score",
            rf"(?:{REMAINS_OPEN}; if it|if the match) is canceled with no make-up game {RESOLVES} 0-0",
        ),
        title=rf"exact score: {_SCORE}",
    ),
    Template(
        rf"{TEAM} leading at halftime",
        YES_NO,
        rf"{_RUN_ON}if {TEAM} wins {_FIRST_45} {RESOLVES} yes",
        (OTHERWISE_NO, *_FIRST_HALF),
    ),
    Template(
        rf"{VERSUS}: draw at halftime",
        YES_NO,
        rf"{_RUN_ON}if the game ends in a draw {_FIRST_45} {RESOLVES} yes",
        (OTHERWISE_NO, *_FIRST_HALF),
        title=_DRAW_TITLE,
    ),
    Template(
        rf"{VERSUS}: both teams to score in second half",
        YES_NO,
        resolves("yes", rf"both {BOTH} each score at least one goal during {_SECOND_45}"),
        (
            resolves(
                "no",
                r"either team fails to score in the second half \(i\.e\. if one or both teams finish the"
                r" second half with zero goals\)",
            ),
            rf"this market refers only to the outcome within {_SECOND_45}",
            "first-half goals extra time and penalty shoot-outs are excluded",
            *_NOT_PLAYED,
        ),
    ),
    Template(
        rf"{VERSUS}: 1h moneyline",
        TWO_WAY,
        resolves("<first>", rf"{FIRST} (?:is|are) winning at halftime"),
        (
            resolves("<second>", rf"{SECOND} (?:is|are) winning at halftime"),
            rf"if the score is tied at halftime {EVEN}",
            *_FIRST_HALF,
        ),
    ),
    Template(
        rf"1h spread: <first> {MINUS}",
        TWO_WAY,
        resolves("<first>", rf"{FIRST} (?:is|are) winning by {COUNT} or more {_POINTS} at halftime"),
        (OTHERWISE_SECOND, *_FIRST_HALF),
        title=rf"1h spread -{LINE}",
    ),
    Template(
        rf"{VERSUS}: 1h o/u {LINE}",
        OVER_UNDER,
        resolves("over", rf"{BOTH} combine to score {COUNT} or more {_POINTS} in the first half"),
        (rf"if the combined first half total is less than {COUNT} {RESOLVES} under", *_FIRST_HALF),
    ),
)
