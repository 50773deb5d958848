"""The brackets of one central bank's meeting. Whatever it does, the rate falls, stays or rises."""

from agents.relations.dates import DAY, MONTH, YEAR
from agents.relations.phrasebook import LINK, RESOLVES
from agents.relations.phrasebooks.common import A_LINK

_BANK = (
    r"(?:the )?(?:fed|federal reserve|fomc|ecb|european central bank"
    r"|(?:reserve |central )?bank of (?P<stated_country>new zealand|[a-z]{4,12}))"
)
_RATE = (
    r"(?:the )?(?:upper bound of the |target for the )?(?:(?:target federal funds|short-term policy interest"
    r"|overnight(?: interbank interest)?|monetary policy|deposit facility|official cash|cash|selic"
    r"|base|key|bank)"
    r" rate|interest rates?)"
)
_WHEN = rf"{MONTH}(?: \d\d?(?: ?- ?\d\d?)?)?(?: {YEAR})?"
_MEETING = rf"(?:the |its |their |{_BANK}'s )(?:{_WHEN}|specified) (?:policy )?meeting"
_SIZE = r"(?P<own_size>\d{2,3}\+?) bps"
_WAY = r"(?P<own_way>decrease|increase)"
_NONE = r"(?P<own_way>no change)"

QUESTIONS = (
    rf"(?:will )?{_BANK} {_WAY}s? {_RATE}(?: by {_SIZE})? (?:after|at) {_MEETING}",
    rf"will {_BANK} announce (?:an? (?:{_SIZE} )?{_WAY}|{_NONE}) at {_MEETING}",
    rf"(?:will there be )?{_NONE} in (?:{_BANK}(?:'s)? )?{_RATE} after {_MEETING}",
    rf"will {_BANK} make {_NONE} to {_RATE} after {_MEETING}",
)
TITLES = (rf"(?:{_SIZE} )?{_WAY}(?: rates)?", _NONE)
CONDITIONS = (
    rf"{RESOLVES} the amount of basis points {_RATE} is changed by versus the level it was prior"
    rf" to {_MEETING}",
    rf"{RESOLVES} according to the change in {_RATE} (?:as a result of|resulting from)"
    rf" (?:the monetary policy decision of )?{_MEETING} (?:versus|relative to) the level it was prior to"
    r" this meeting",
)
SHARED = (
    r"the fed interest rates are defined in this market by the upper bound of the target federal funds range",
    r"the decisions on the target federal funds? range are made by the federal open market committee"
    r" \(fomc\) meetings",
    rf"the statement on monetary policy for {_BANK}'s monetary policy meeting for {MONTH}"
    rf" is scheduled to be released on {DAY}{A_LINK}",
    rf"if {_RATE} is changed to a level not expressed in the displayed options the change will be rounded up"
    r" to the nearest 25(?: basis points)? and will resolve to the relevant bracket",
    r"\(e\.g\. if there's a cut/increase of 12\.5 bps it will be considered to be 25 bps\)",
    rf"for example if {_RATE} is increased or decreased by 12\.5 basis points it will be treated as"
    r" a 25 basis point change for the purposes of resolution",
    rf"the resolution source for this market is (?:{_BANK}'s statement|information released by {_BANK})"
    rf" after (?:its (?:policy )?meeting|{_MEETING})(?: (?:currently )?scheduled for {_WHEN})?"
    rf" (?:according to|as listed on) the official (?:{_BANK} )?calendar: {LINK}",
    rf"the level and change of {_RATE} is also published at the official website of {_BANK} at {LINK}",
    rf"this market may resolve as soon as {_BANK}'s statement for {_MEETING} with relevant data is issued",
    r"if no statement is released by the end date of the (?:next scheduled )?meeting"
    rf" {RESOLVES} the no change bracket",
)
