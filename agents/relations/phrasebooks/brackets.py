"""Events whose brackets share out one figure: a price, a day's temperature, a count or a change of rate."""

from agents.relations.dates import DATE, DAY
from agents.relations.phrasebook import LINK, NAME, RESOLVES, Phrasebook
from agents.relations.phrasebooks import candles, decisions, figures, posts
from agents.relations.phrasebooks.common import ASKED_OF, LEVEL_TITLES, OTHERWISE_NO, RANGE, levels_agree

_EXTREME = r"the (?P<extreme>highest|lowest) temperature"
_STATION = rf"the (?P<station_name>{NAME}) station"
_DEGREES = r"degrees (?P<scale>celsius|fahrenheit)"
_SCALES = r"(?:fahrenheit|celsius|°[cf]) and (?:fahrenheit|celsius|°[cf])"

PHRASEBOOK = Phrasebook(
    questions=(
        rf"will {_EXTREME} in {ASKED_OF} be {RANGE} on {DATE}",
        *candles.QUESTIONS,
        *figures.QUESTIONS,
        *decisions.QUESTIONS,
        *posts.QUESTIONS,
    ),
    titles=(*LEVEL_TITLES, *decisions.TITLES),
    conditions=(
        candles.BRACKET,
        figures.BRACKET,
        *decisions.CONDITIONS,
        *posts.CONDITIONS,
        rf"{RESOLVES} the temperature range that contains {_EXTREME} recorded"
        rf" at {_STATION} in {_DEGREES} on {DAY}",
    ),
    harmless=(OTHERWISE_NO, candles.EDGE_GOES_UP, *candles.FINE_PRINT, *figures.HARMLESS),
    shared=(
        r"the resolution source for this market will be information"
        rf" from (?P<source_name>{NAME}) specifically"
        rf" {_EXTREME} recorded for all times on this day (?:by the forecast for|at) {_STATION}"
        rf"(?: once information is finalized)?(?: available here: {LINK})?",
        rf"to (?:toggle|switch) between {_SCALES} click the gear icon(?: next to the search bar)?"
        rf"(?: and switch the temperature setting between {_SCALES})?",
        r"this market (?:can ?not|will not) resolve(?: to yes)? until all data for this date (?:has been|is)"
        r" final(?:ized)?",
        rf"the resolution source (?:for this market )?measures temperatures to whole {_DEGREES}"
        r"(?: \(e\.?g\.? -?\d{1,3}°[cf]\))?",
        r"(?:thus )?this is the level of precision that will be used(?: when resolving the market)?",
        r"(?:any )?revisions (?:to temperatures )?recorded after data is"
        r" finalized(?: for this market's timeframe)?"
        r" will not be considered(?: for this market's resolution)?",
        *decisions.SHARED,
        *posts.SHARED,
        *figures.SHARED,
    ),
    vocabulary=figures.VOCABULARY,
    bears_out=levels_agree,
)
