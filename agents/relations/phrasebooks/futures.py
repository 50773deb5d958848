"""A future's last settlement of a month, and whether any of its settlements hit a level."""

from agents.relations.dates import MONTH, YEAR
from agents.relations.phrasebook import NAME, RESOLVES, Phrasebook
from agents.relations.phrasebooks import figures
from agents.relations.phrasebooks.candles import EDGE_GOES_UP
from agents.relations.phrasebooks.common import (
    ASKED_OF,
    ASKED_WHEN,
    IN_A_WINDOW,
    LEVEL,
    LEVEL_TITLES,
    OTHERWISE_NO,
    PASSES,
    TICKER,
    YES_IF,
    levels_agree,
)

_FUTURE = rf"(?P<security_name>{NAME}){TICKER} futures"

PHRASEBOOK = Phrasebook(
    questions=(*figures.QUESTIONS, rf"will {ASKED_OF} {LEVEL} {ASKED_WHEN}"),
    titles=LEVEL_TITLES,
    conditions=(
        figures.BRACKET,
        figures.THRESHOLD,
        rf"{YES_IF} on any trading day {figures.PRICE} is {PASSES} {IN_A_WINDOW}",
        rf"{YES_IF} on any trading day {figures.PRICE} is {PASSES} between market creation"
        rf" and the final trading day of {MONTH} {YEAR}",
        rf"{YES_IF} on any trading day {IN_A_WINDOW} {figures.PRICE} is {PASSES}",
    ),
    harmless=(
        OTHERWISE_NO,
        EDGE_GOES_UP,
        *figures.HARMLESS,
        # An earlier settlement is still one of the settlements.
        r"if no settlement price is published for that session the market will use the most recent published"
        rf" settlement for the active month during {MONTH}(?: {YEAR})?",
        rf"only days(?: during {MONTH})? on which cme publishes an official settlement price"
        r" for the active month will be included",
        rf"for cme {_FUTURE} contracts the active month is the nearest of"
        r" (?P<months>the contract months listed"
        rf"|cme's designated delivery-cycle months \({MONTH}(?: {MONTH})*\) that is not the spot month)",
        r"the active month (?:becomes a non-active month effective|changes automatically) on"
        r" (?:its|the contract's)"
        r" (?P<rolls>first position date) at which point the next eligible contract month becomes the"
        r" active month",
        r"the active month becomes a non-active month effective (?P<rolls>\w{3,5} business days)"
        r" prior to the spot month expiration",
        rf"{RESOLVES} based on the settlement price as it appears on the cme settlement page at"
        r" the time it is"
        r" (?P<version>first published) for (?:that|the relevant) trading day"
        r" regardless of any later corrections or updates",
        r"the resolution source for this market is the (?P<source>cme group website) - specifically the daily"
        rf" settlement price for the active month of {_FUTURE}",
    ),
    shared=(
        r"for example; if the spot month expires on a friday the next listed contract will be considered"
        r" the active month on the wednesday prior to the spot month expiration",
    ),
    vocabulary=figures.VOCABULARY,
    bears_out=levels_agree,
)
