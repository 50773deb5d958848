"""Up-or-down windows that compare the price at their end with the price at their beginning."""

from agents.relations.dates import DAY, TIME
from agents.relations.phrasebook import LINK, NAME, RESOLVES, Phrasebook

_PAIR = r"(?P<pair>[a-z0-9]{2,10}/usd[tc]?)"
_ORACLE = r"(?P<oracle>[a-z]{1,20})"

PHRASEBOOK = Phrasebook(
    questions=(rf"(?P<own_asset_name>{NAME}) up or down - {DAY} {TIME} ?- ?{TIME} et",),
    labels=("up / down",),
    conditions=(
        rf"{RESOLVES} up if the (?P<asset>[a-z0-9]{{1,20}}) price at the end of the time range"
        r" specified in the"
        r" title is greater than(?: or equal to)? the price at the beginning of that range",
    ),
    harmless=(rf"otherwise {RESOLVES} down",),
    shared=(
        rf"the resolution source for this market is (?:information from )?{_ORACLE} specifically the {_PAIR}"
        rf" data stream(?: available at {LINK})?",
        rf"please note that this market is about the price according to {_ORACLE} data stream {_PAIR}"
        r" not according to other sources or spot markets",
    ),
)
