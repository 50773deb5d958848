"""The venue's templates for esports matches, which are a series of maps or games."""

from agents.relations.phrasebooks.sports import (
    BOTH,
    CANCELLED,
    COUNT,
    EVEN,
    FIRST,
    LINE,
    MATCH_NOT_PLAYED,
    MATCH_QUESTION,
    MINUS,
    OTHERWISE_NO,
    OTHERWISE_SECOND,
    OVER_UNDER,
    PLUS,
    REMAINS_OPEN,
    RESOLVES,
    SECOND,
    TEAM,
    TWO_WAY,
    UNFINISHED,
    VERSUS,
    YES_NO,
    Template,
    resolves,
)

_MAP = r"(?:map|game) (?P<own_map>[1-9])"
_FORFEITED = (
    rf"{UNFINISHED} and one team wins due to the opponent's (?:match )?forfeiture disqualification or"
    " walkover"
)
_LINES = (
    *MATCH_NOT_PLAYED,
    rf"{_FORFEITED} {EVEN}",
    r"(?:maps|games) won by forfeit disqualification walkover or default are counted towards the"
    r" (?:total|handicap) provided that the match is completed",
    r"if the match ends due to the clinching (?:map|game) being forfeited this will count as a completed"
    r" match",
)

TEMPLATES = (
    Template(
        MATCH_QUESTION,
        TWO_WAY,
        resolves("<first>", rf"{FIRST} wins? the match against <second>"),
        (
            resolves("<second>", rf"{SECOND} wins? the match against <first>"),
            rf"{_FORFEITED} {RESOLVES} the team who wins",
            *MATCH_NOT_PLAYED,
        ),
        title="match winner",
    ),
    Template(
        rf"<competition>: {VERSUS} - {_MAP} winner",
        TWO_WAY,
        resolves("<first>", rf"<first> wins? {_MAP} against <second>"),
        (
            resolves("<second>", rf"<second> wins? {_MAP} against <first>"),
            rf"{UNFINISHED} and {_MAP} is concluded with a winner determined this market will resolve based"
            r" on the completed (?:map|game) (?P<own_map2>[1-9])",
            rf"if {_MAP} is not completed for any reason {EVEN}",
            *MATCH_NOT_PLAYED,
        ),
    ),
    Template(
        rf"(?:map|game) handicap: (?:<first>|(?P<own_first_short>[\w.]{{1,8}})) {MINUS}"
        rf" vs (?:<second>|(?P<own_second_short>[\w.]{{1,8}})) {PLUS}",
        TWO_WAY,
        resolves("<first>", rf"<first> wins {COUNT} or more (?:maps|games) than <second> in this match"),
        (OTHERWISE_SECOND, *_LINES),
    ),
    Template(
        rf"games total: o/u {LINE}",
        OVER_UNDER,
        resolves("over", rf"{BOTH} play {COUNT} or more (?:maps|games) in this series"),
        (rf"if fewer than {COUNT} (?:maps|games) are played {RESOLVES} under", *_LINES),
        title=rf"o/u {LINE} games",
    ),
    Template(
        rf"{TEAM} to win {COUNT} maps?",
        YES_NO,
        rf"if {TEAM} wins exactly {COUNT} maps? in this series {RESOLVES} yes",
        (OTHERWISE_NO, REMAINS_OPEN, CANCELLED),
    ),
)
