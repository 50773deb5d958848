"""Titles, rounds and places in the UEFA cups, the NBA, the NHL and golf."""

from agents.relations.dates import DAY, TIME, YEAR, ZONE
from agents.relations.phrasebook import NAME, RESOLVES, Phrasebook
from agents.relations.phrasebooks.common import A_LINK, OTHERWISE_NO, YES_IF

# Every sentence that names a goal fills `own_goal`, so that none can speak of another goal than the question.
_SEASON = rf"(?:{YEAR}(?:-(?:20)?\d\d)? )?"
_WHO = rf"(?:the )?(?P<own_entrant_name>{NAME})"
_LISTED = r"(?:(?:the|a) listed|this) (?:team|club|player)"
_CUP = rf"the {_SEASON}(?:uefa )?(?P<stated_contest>(?:champions|europa|europa conference) league)"
_LEAGUE = r"(?P<stated_contest>nba|nhl)"
_GOLF = rf"the {_SEASON}(?:the )?(?P<stated_golf_name>{NAME})(?: tournament)?"
_ROUND = rf"{_CUP} (?P<own_goal>final|semi-?final|quarter-?final)s?"
# A title implies a conference only for a team of that conference, which no sentence says. So they disagree.
_TITLE = rf"(?:{_CUP}|the {_SEASON}{_LEAGUE} (?P<stated_path>finals|stanley cup))(?P<own_goal>)"
_CONFERENCE = (
    rf"the {_SEASON}(?:{_LEAGUE} )?(?P<own_goal>(?:eastern|western) (?P<stated_path>conference))(?: finals)?"
)
_PLAYOFFS = rf"the {_SEASON}(?:{_LEAGUE} )?(?P<own_goal>playoffs)"
_TOP = rf"in the (?P<own_goal>top \d\d?) at {_GOLF}"
_WINS = rf"(?:{_TITLE}|{_CONFERENCE})"
_GOAL = (
    rf"(?:win (?:{_WINS}|the tournament(?P<own_goal>))|advance to {_ROUND}|(?:make|qualify for) {_PLAYOFFS})"
    rf"(?: based (?:on|off) the rules of the {_LEAGUE})?"
    r"(?: \(e\.g\. (?:(?:they are|the team is)(?: mathematically)? eliminated(?: from reaching the play-in)?"
    r"|elimination from the playoffs)\))?"
)
_LOSES = (
    r"(?:this|the|the associated|the relevant) market will (?:immediately )?resolve (?:immediately )?to no"
)
_GIVES_UP = rf"{DAY}(?: (?:at )?{TIME})?(?: {ZONE})?"
_BODY = rf"(?:the )?(?:{_LEAGUE}|uefa(?: (?:champions|europa) league)?){A_LINK}"

PHRASEBOOK = Phrasebook(
    questions=(
        rf"will {_WHO} (?:win {_WINS}|reach {_ROUND}|make {_PLAYOFFS}|finish {_TOP})",
        rf"will {_WHO} win {_GOLF}(?P<own_goal>)",
    ),
    conditions=(
        rf"{YES_IF} (?:{_LISTED}|{_WHO}) (?:wins? {_WINS}|reaches {_ROUND}|makes {_PLAYOFFS})",
        rf"{YES_IF} {_LISTED} is officially crowned the winner of {_TITLE}",
        rf"{YES_IF} the listed player finishes {_TOP} including ties",
        rf"{RESOLVES} according to the team that wins {_CONFERENCE} during the {_SEASON}{_LEAGUE} playoffs",
        rf"{RESOLVES} according to the listed player who wins {_GOLF}(?P<own_goal>)",
    ),
    harmless=(
        OTHERWISE_NO,
        rf"this is a polymarket on whether the listed team will win {_TITLE}",
        rf"if (?:at any point )?it becomes impossible for {_LISTED} to {_GOAL} {_LOSES}",
        rf"{_LOSES} if it becomes impossible for {_LISTED} to {_GOAL}",
        rf"if a listed player is eliminated from contention for {_GOLF}(?P<own_goal>)"
        rf" based on the official rules of the tournament {_LOSES}",
        rf"if an unlisted player wins {_GOLF}(?P<own_goal>) {RESOLVES} other",
        rf"in the event of a tie(?P<own_goal>) {RESOLVES} according to the official winner as determined by"
        r" pga tour official tournament rules",
        rf"if multiple winners are announced(?P<own_goal>) then {RESOLVES} the player whose listed last name"
        r" comes first alphabetically",
        r"note: reaching the play-in tournament will not qualify as making the (?P<own_goal>playoffs)",
        r"to make the nba (?P<own_goal>playoffs) a team must earn one of the 16 spots in the"
        r" postseason bracket",
        r"a team will be considered to have made the (?P<own_goal>playoffs) if it qualifies for"
        r" the postseason"
        rf" bracket under the official rules of the nhl for the {_SEASON}season",
        r"qualification through any officially recognized nhl format"
        r" \(including wild card berths\) will count",
        # The reader compares these dates, and declares a delay that would settle one market alone.
        rf"if {_CUP} is canceled or not completed by {_GIVES_UP} {RESOLVES} other",
        rf"if {_CUP} is cancelled postponed after {_GIVES_UP} or {_ROUND} matchups? ha(?:s|ve) not"
        r" been declared"
        rf" within that timeframe {RESOLVES} no",
        rf"if the {_SEASON}{_LEAGUE} season is permanently canceled or the playoffs have not been completed"
        rf" by {_GIVES_UP} {RESOLVES} other",
        rf"if (?:{_CONFERENCE} winner is not|no winner is|final results are not) announced by {_GIVES_UP}"
        rf" {RESOLVES} (?:other|no)",
        # A competition has one official result.
        r"the (?:primary )?resolution source (?:for this market )?will be (?:official )?information"
        rf" from {_BODY}"
        r"(?:;? however a consensus of credible reporting (?:may|will) also be used)?",
        r"the primary resolution source will be the official results published by the pga tour"
        rf" website{A_LINK}",
        r"a consensus of credible reporting may also be used",
    ),
)
