"""Markets on an exchange's one-minute candles."""

from agents.relations.dates import DAY, TIME, ZONE
from agents.relations.phrasebook import LINK, NAME, RESOLVES, Phrasebook
from agents.relations.phrasebooks.common import (
    ASKED_OF,
    ASKED_WHEN,
    IN_A_WINDOW,
    IN_TITLE,
    LEVEL,
    LEVEL_TITLES,
    OTHERWISE_NO,
    PASSES,
    RANGE,
    YES_IF,
    levels_agree,
)

_EXCHANGE = r"(?P<stated_exchange_name>[a-z]{2,20})"
_PAIR = r"(?P<stated_pair>[a-z0-9]{2,12}/?usd[tch]?)"
_FIELD = r"(?P<own_field>high|low|close)"
_CANDLE = rf"{_EXCHANGE} (?:1|one)[- ]minute candle for (?:(?P<own_coin_name>{NAME}) \()?{_PAIR}\)?"
_MINUTE = rf"(?:at )?{TIME} {ZONE}(?: \(noon\))? on (?:{IN_TITLE}|{DAY})"
_CHART = (
    r"with (?:the chart (?:settings on|set to) )?1m"
    r"(?: and candles| candles|(?: for)? \(?one-minute candles\)?)?"
    r"(?: selected)?(?: on the top bar)?"
)
_ELSEWHERE = r"(?:other|different|spot) (?:exchanges|sources|data sources|trading pairs|markets|spot markets)"
_OTHERS = rf"{_ELSEWHERE}(?: (?:or )?(?:{_ELSEWHERE}|trading pairs))*"
_CHART_LINK = rf"(?P<stated_chart>{LINK})"

QUESTIONS = (rf"will (?:the price of )?{ASKED_OF} (?:be )?{RANGE} {ASKED_WHEN}",)
TOUCHES = rf"{YES_IF} any {_CANDLE} {IN_A_WINDOW} has a final (?P<own_field>high|low) price {PASSES}"
BRACKET = rf"{RESOLVES} according to the final (?P<own_field>close) price of the {_CANDLE} {_MINUTE}"
EDGE_GOES_UP = (
    r"(?:if the (?:reported )?(?:value|price|total) falls|a value) exactly between two brackets"
    rf" (?:(?:then )?{RESOLVES}|goes to) the higher (?:range )?bracket"
)
FINE_PRINT = (
    rf"the resolution source (?:for this market )?is {_EXCHANGE} specifically the {_PAIR} {_FIELD} prices"
    rf" (?:currently )?available at(?::? {_CHART_LINK})?(?: {_CHART})?",
    rf"the resolution source is the {_PAIR} chart on {_EXCHANGE}",
    rf"{_CHART_LINK}(?: {_CHART})?",
    _CHART,
    r"(?:please )?note that (?:the outcome of )?this market (?:is about|depends solely on) the price"
    rf" (?:according to|data from the) {_EXCHANGE} {_PAIR}(?: trading pair)?(?: not according to {_OTHERS})?",
    rf"prices from {_OTHERS} will not be considered(?: for the resolution of this market)?",
    rf"only the {_EXCHANGE} {_PAIR} price feed will be used",
    r"no other exchange or pair counts",
    r"price precision is (?:determined|set) by the (?:number of )?decimal places in the source",
)

PHRASEBOOK = Phrasebook(
    questions=(*QUESTIONS, rf"will (?:the price of )?{ASKED_OF} {LEVEL} {ASKED_WHEN}"),
    titles=LEVEL_TITLES,
    conditions=(
        TOUCHES,
        BRACKET,
        rf"{YES_IF} the {_CANDLE} {_MINUTE} has a final (?P<own_field>close) price {PASSES}",
        rf"{YES_IF} the final (?P<own_field>close) price of the {_CANDLE} {_MINUTE} is {PASSES}",
    ),
    harmless=(OTHERWISE_NO, EDGE_GOES_UP, *FINE_PRINT),
    bears_out=levels_agree,
)
