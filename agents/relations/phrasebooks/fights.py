"""The venue's templates for mixed martial arts bouts."""

from agents.relations.phrasebook import NAME
from agents.relations.phrasebooks.sports import (
    BOTH,
    COUNT,
    EVEN,
    LINE,
    MATCH_QUESTION,
    OTHERWISE_NO,
    OVER_UNDER,
    RESOLVES,
    SCHEDULED,
    TEAM,
    TWO_WAY,
    VERSUS,
    YES_NO,
    Template,
    resolves,
)

_HEADLINERS = rf"(?P<own_first_name>{NAME}) vs\. (?P<own_second_name>{NAME})"
_CARD = rf"at (?P<stated_card><competition>(?:: {_HEADLINERS})?) {SCHEDULED}"
_BOUT = rf"the fight between {BOTH} {_CARD}"
_BY_KNOCKOUT = "by ko or tko including referee stoppage doctor stoppage or corner stoppage"
_POSTPONED = r"postponed beyond (?P<stated_wait>[a-z]{3,9} \d\d? 20\d\d)"
_VOID = rf"ruled a no contest not scored canceled or {_POSTPONED} {EVEN}"
_METHOD = (
    OTHERWISE_NO,
    rf"if the bout is {_VOID}",
    rf"if the fight ends in a draw or by disqualification \(either fighter\) {RESOLVES} no",
)

TEMPLATES = (
    Template(
        rf"<competition>: {VERSUS} \((?:women's |light )?[a-z]+weight (?:main card|(?:early )?prelims)\)",
        TWO_WAY,
        resolves(
            "<first>", rf"<first> is officially declared the winner of the fight against <second> {_CARD}"
        ),
        (
            resolves("<second>", "<second> is officially declared the winner"),
            rf"if the fight is declared a draw or technical draw {_VOID}",
        ),
        title=MATCH_QUESTION,
    ),
    Template(
        rf"o/u {LINE} rounds",
        OVER_UNDER,
        resolves("over", rf"{_BOUT} lasts beyond the listed round threshold"),
        (
            resolves("under", rf"{_BOUT} does not last beyond the listed round threshold"),
            "for example",
            rf"over {LINE} rounds will resolve yes if the fight continues past the 2:30 mark of round"
            rf" {COUNT}",
            rf"under {LINE} rounds will resolve yes if the fight ends before the 2:30 mark of round {COUNT}",
            rf"if the fight ends exactly at the threshold \(e\.g\. 2:30 of round {COUNT} for a {LINE} line\)"
            rf" {EVEN}",
            rf"if the bout is not scored {_POSTPONED} or canceled all options will resolve 50-50",
        ),
    ),
    Template(
        "fight to go the distance",
        YES_NO,
        resolves(
            "yes",
            rf"{_BOUT} goes the full scheduled number of rounds and the result is determined by the judges'"
            " scorecards",
        ),
        (
            OTHERWISE_NO,
            rf"if the bout is {_VOID}",
            "draws decided by the judges' scorecards after all scheduled rounds are completed will resolve"
            " yes",
            "technical decisions or technical draws declared before all rounds are completed will resolve no",
        ),
    ),
    Template(
        "will the fight be won by ko or tko",
        YES_NO,
        resolves("yes", rf"{_BOUT} ends {_BY_KNOCKOUT}"),
        _METHOD,
        title="fight won by ko/tko",
    ),
    Template(
        rf"will {TEAM} win by ko or tko",
        YES_NO,
        resolves("yes", rf"{TEAM} defeats (?:<first>|<second>) {_CARD} {_BY_KNOCKOUT}"),
        _METHOD,
        title=rf"(?:{TEAM}|(?P<own_surname>{NAME})) to win by ko/tko",
    ),
    Template(
        "will the fight be won by submission",
        YES_NO,
        resolves(
            "yes",
            rf"{_BOUT} ends by submission including tapout verbal submission or technical submission"
            r" \(referee stoppage due to a submission hold\)",
        ),
        _METHOD,
        title="fight won by submission",
    ),
)
