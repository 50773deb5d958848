"""Ladders of levels: prices that are touched, valuations after a launch, counts, rates and scores."""

from agents.relations.dates import TIME, YEAR, ZONE
from agents.relations.phrasebook import MOMENT, NAME, RESOLVES, Phrasebook
from agents.relations.phrasebooks import candles, figures
from agents.relations.phrasebooks.common import (
    A_LINK,
    ASKED_OF,
    ASKED_WHEN,
    BY_A_DEADLINE,
    IN_A_WINDOW,
    LEVEL,
    LEVEL_TITLES,
    OTHERWISE_NO,
    PASSES,
    TICKER,
    YES_IF,
    levels_agree,
)
from agents.relations.phrasebooks.deadlines import TOKEN_TERMS

# Quantities of which more is simply more: no rank, range, average or difference.
_MEASURE = (
    r"(?:(?:official|total|closing|floor|share|stock|ipo|daily|\d\d?-year|treasury) ){0,3}"
    r"(?:price|fdv|fully diluted valuation|valuation|market cap(?:italization)?|open interest|tvl|yield"
    r"|(?:approval|disapproval) rating|unemployment(?: rate)?|dominance|volume|revenue|net worth|supply)"
)
_QUANTITY = (
    rf"(?:the )?(?:(?P<subject_name>{NAME})(?:'s)?{TICKER} {_MEASURE}"
    rf"|{_MEASURE} (?:of|for) (?P<subject_name>{NAME}){TICKER})(?: according to (?P<source_name>{NAME}))?"
)
_ANY_TIME = r"(?:at|for|on) any (?:point|time|date|day|trading day)"
_AFTER_LAUNCH = r"(?:one|1) day after launch"
_AUDIENCE = r"(?P<counted>subscribers|views|followers|downloads)"
_SHARE_CANDLE = (
    rf"any 1[- ]minute candle for {figures.SECURITY} (?:has|shows) a final (?P<own_field>high|low)"
)
_FIRST_DAY = r"(?:its|the) first (?:trading day|day of trading)"
_DISEASE = r"(?:measles(?: \(rubeola\))?|mpox|polio|ebola|bird flu|whooping cough)"
_CASES = (
    rf"cases of {_DISEASE}(?: in humans)? in "
    rf"(?:the territory of )?(?P<place_name>{NAME})"
)
_NEVER_HAPPENS = (
    rf"(?:(?P<issuer_name>{NAME}){A_LINK} (?:doesn't|does not) launch a"
    r" token|no ipo occurs|no data is available)"
    rf" by {MOMENT}"
)

PHRASEBOOK = Phrasebook(
    questions=(
        rf"(?:will )?(?:{ASKED_OF}(?:'s)?|the)(?: {_MEASURE})? (?:be )?{LEVEL}(?: {_AUDIENCE})?"
        rf"(?: {ASKED_WHEN}| {_AFTER_LAUNCH})?",
        rf"will there be {LEVEL} {_DISEASE} cases in {ASKED_OF} {ASKED_WHEN}",
        rf"will {ASKED_OF} score {LEVEL} on (?P<test_name>{NAME})(?: {ASKED_WHEN})?",
        *figures.QUESTIONS,
    ),
    titles=LEVEL_TITLES,
    conditions=(
        candles.TOUCHES,
        figures.THRESHOLD,
        rf"{YES_IF} {_ANY_TIME} {IN_A_WINDOW} {_SHARE_CANDLE} price {PASSES}",
        rf"{YES_IF} {_ANY_TIME}(?: {IN_A_WINDOW})? {figures.PRICE} is {PASSES}(?: {IN_A_WINDOW})?",
        rf"{YES_IF} {_QUANTITY} (?:is|reaches or is) {PASSES} {_ANY_TIME} {IN_A_WINDOW}",
        rf"{YES_IF} the fully diluted valuation of (?P<subject_name>{NAME})(?:'s?)?(?: governance)? token"
        rf" is {PASSES} {_AFTER_LAUNCH}",
        rf"{YES_IF} (?:the official closing price for )?{_QUANTITY} on {_FIRST_DAY} is {PASSES}",
        rf"{YES_IF} the (?P<subject_name>{NAME}) channel{A_LINK} (?:hits|reaches) the specified number of"
        rf" {_AUDIENCE} {BY_A_DEADLINE}",
        rf"{YES_IF} there have been the specified (?:amount|number) (?P<own_test>or more) confirmed {_CASES}"
        rf" in {YEAR} according to the (?P<source_name>{NAME}) case counter {BY_A_DEADLINE}",
        rf"{YES_IF} the (?P<source_name>{NAME}) leaderboard lists any (?P<subject_name>{NAME}) model"
        rf" with a score of {PASSES} {BY_A_DEADLINE}",
        rf"{YES_IF} any (?P<subject_name>{NAME}) model (?:achieves|gets) the listed score"
        rf" (?P<own_test>or (?:greater|higher)) on (?P<source_name>{NAME}) {BY_A_DEADLINE}",
        rf"{YES_IF} the (?:displayed )?(?P<source_name>{NAME}) score for (?P<subject_name>{NAME})"
        rf"(?: \({YEAR}\))? is {PASSES} at {MOMENT}",
    ),
    harmless=(OTHERWISE_NO, *candles.FINE_PRINT, *figures.HARMLESS),
    shared=(
        *TOKEN_TERMS,
        rf"if {_NEVER_HAPPENS} {RESOLVES} no",
        rf"{RESOLVES} no if {_NEVER_HAPPENS}",
        r"(?:the fdv|market capitalization) (?:will be|is) "
        r"(?:determined using|calculated as|defined as) the total"
        r" (?:token supply|number of outstanding shares) multiplied by the (?:token|closing share) price"
        rf"(?: on {_FIRST_DAY})?",
        rf"{_AFTER_LAUNCH} (?:is defined as|means) {TIME} {ZONE} on the "
        r"(?:calendar )?day (?:following|after) launch",
        r"(?:only|all) prices (?:achieved|recorded) during regular trading hours"
        rf"(?: {ZONE}| of the primary exchange for the instrument)?"
        r"(?: as reflected in (?P<feed_words>[^;]{1,80}))? will be considered",
        rf"periods when the market is (?:officially )?closed {figures.CLOSURES} will not be considered",
        r"all times (?:referenced )?are local to the primary exchange(?: on which the index trades)?",
        r"in the event of an interruption (?:in the course of|to) the normal trading session on"
        rf" (?P<listing_name>{NAME}) first day of trading"
        rf"(?: \(e\.g\. (?P<any_example_words>[^()]{{1,80}})\))?"
        rf" {RESOLVES} according to the official closing price of the (?:abbreviated|shortened) session",
        rf"if no such official closing price is published {RESOLVES}"
        r" according to the next trading day on which"
        rf" (?:one|an official closing price) is published(?: treating that as {_FIRST_DAY})?",
        r"(?:note: )?only (?:cases reported by|data from) "
        r"(?P<only_words>[^;]{1,80}?) will (?:qualify|be used)"
        r"(?: to resolve this market| regardless of reports from u\.s\. state agencies or other sources)?",
        r"a daily value is (?:considered )?final(?:ized)? once the "
        r"(?:following|next) day's data point is published",
        r"if (?:for any reason )?the resolution data is unavailable at this market's specified end time"
        r" the resolution source will be checked until (?:it|the relevant data) is available",
        r"studies which are not included in the leaderboard(?: \(e\.g\. \S{1,200}\))? will not be considered",
        *figures.SHARED,
    ),
    vocabulary=figures.VOCABULARY | {"measles", "rubeola"},
    bears_out=levels_agree,
)
