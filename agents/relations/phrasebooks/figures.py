"""Markets on a share's or an index's closing price, or on a future's settlement price."""

from agents.relations.dates import DATE, DAY, MONTH, YEAR
from agents.relations.phrasebook import NAME, RESOLVES, Phrasebook
from agents.relations.phrasebooks.candles import EDGE_GOES_UP
from agents.relations.phrasebooks.common import (
    ASKED_OF,
    DAYS,
    LEVEL_TITLES,
    OTHERWISE_NO,
    PASSES,
    RANGE,
    SOURCE_WORDS,
    SOURCES,
    TICKER,
    YES_IF,
    levels_agree,
)

SECURITY = rf"(?:the )?(?P<security_name>{NAME}){TICKER}"
_ACTIVE_MONTH = r"the active month(?: \(front month\))?"
PRICE = (
    rf"the official (?:closing price (?:for|of)|(?:cme )?settlement price (?:for|of) {_ACTIVE_MONTH} of)"
    rf" {SECURITY}(?: futures)?"
)
_LAST_SESSION = r"(?:the (?:final|last) (?:trading day|day of trading)|friday) of"
_SESSION = (
    rf"on (?:{DAY}|{_LAST_SESSION} (?:{DATE}|the (?:first|second|third|fourth) quarter of {YEAR}"
    r"|the specified week(?: \(normally friday\))?))"
)
_WEEK = rf"(?:the )?week of (?:{DAYS}|{DAY})"
_WHEN = rf"(?:(?:on|in|(?:at the )?end of) {DATE}|on {_LAST_SESSION} (?:{DATE}|{_WEEK}))"
_EXAMPLE = r"(?: \((?:for example|e\.g\.) (?P<any_example_words>[^()]{1,120})\))?"
_OFFICIAL = r"official (?:closing|settlement) price"
_IGNORED = r"(?:do not count|are ignored|will not be considered)"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri)day"
_QUOTE = r"(?:intraday trades|highs|lows|bids|offers|midpoint values|indicative prices)"
_CLOSURE = r"(?:weekends|holidays|market closures|maintenance breaks)"
CLOSURES = rf"\((?:e\.g\. )?{_CLOSURE}(?: (?:or )?{_CLOSURE})*\)"

VOCABULARY = SOURCE_WORDS | {
    *("due", "to", "market-holiday", "schedule", "trading", "halt", "into", "system", "issue", "delisting"),
    *("other", "disruption", "circuit", "breaker", "half-day"),
}
QUESTIONS = (
    rf"will {ASKED_OF} (?:close|settle|finish|end)(?: at)? {RANGE} {_WHEN}",
    rf"will {ASKED_OF} (?:close|finish|end) {_WEEK} {RANGE}",
)
BRACKET = rf"{RESOLVES} (?:according to|based on) {PRICE} {_SESSION}"
THRESHOLD = rf"{YES_IF} {PRICE} {_SESSION} is {PASSES}"
# These only restate that the official price is meant.
HARMLESS = (
    r"if (?:the final|any relevant) (?:session|trading day)"
    rf"(?: of the (?:week|month|quarter))? is shortened{_EXAMPLE}"
    rf" the {_OFFICIAL} (?:published )?for that (?:shortened )?session"
    r" will still be used(?: for resolution)?",
    rf"{_QUOTE}(?: (?:or )?{_QUOTE})* {_IGNORED}",
    r"(?:note that )?the settlement price (?:may|can) differ from the last (?:traded price|trade)",
    r"cme's methodology (?:to determine|for) the settlement price (?:can|may) vary by commodity and contract",
    rf"days without (?:a )?settlement prices? {CLOSURES} {_IGNORED}",
    rf"only the active month's {_OFFICIAL}(?: published by cme(?: group)?)? (?:will be considered|counts)",
)
# These say which price is meant, or what stands in for it.
SHARED = (
    rf"if no (?:official closing|settlement) price is published for (?:that session|a relevant trading day)"
    rf"{_EXAMPLE} (?:the|this) market will use the "
    r"(?:last valid on-exchange trade price of the regular session"
    r"|most recent (?:published settlement|official price))"
    rf"(?: for the active month during {DATE}| as the effective closing price)?",
    r"in the event of a (?:reverse )?stock split(?: reverse stock split)?(?: or similar corporate action)?"
    r"(?: affecting the listed company)?(?: during the listed time ?frame)?"
    rf" {RESOLVES} based on split-adjusted prices(?: as (?:displayed|shown) on (?P<split_name>{NAME}))?",
    r"the target price will be adjusted (?:proportionally )?(?:to reflect|for) any stock splits",
    r"resolution will be based on the historical price data as (?:shown|displayed) on"
    rf" (?P<history_name>{NAME}) after any adjustments(?: have been applied)?",
    rf"for (?P<contract_name>{NAME}){TICKER} futures(?: contracts)? the active month is the nearest of"
    rf" (?:the contract months listed|cme's designated delivery-cycle months \({MONTH}(?: {MONTH})*\)"
    r" that is not the spot month)",
    r"the active month (?:becomes a non-active month effective|changes automatically)"
    r" (?:on (?:its|the contract's) first position date|\w{3,5} business"
    r" days prior to the spot month expiration)"
    r"(?: at which point the next eligible contract month becomes the active month)?",
    rf"for example;? if the spot month expires on a {_WEEKDAY} the next listed contract"
    rf" (?:will be considered|becomes) the active month on the {_WEEKDAY} prior to the spot month expiration",
    rf"only days(?: during {DATE})? on which cme publishes an {_OFFICIAL}(?: for the active month)?"
    r" (?:will be included|count)",
    rf"{RESOLVES} based on the settlement price as "
    r"(?:it appears on the cme settlement page at the time it is )?"
    r"first published(?: for (?:that|the relevant) trading day)?"
    r"(?: regardless of any later (?:corrections|updates|revisions)(?: or (?:corrections|updates))?)?",
    rf"note: (?P<index_name>{NAME}){TICKER} is represented by \^?[a-z0-9.]{{1,10}} on (?P<site_name>{NAME})",
    rf"the (?:first|second|third|fourth) quarter of {YEAR} ends on {DAY}",
    r"the closing price for the final day of trading on or before this"
    r" date will be used to resolve this market",
    *SOURCES,
)

PHRASEBOOK = Phrasebook(
    questions=QUESTIONS,
    titles=LEVEL_TITLES,
    conditions=(BRACKET, THRESHOLD),
    harmless=(OTHERWISE_NO, EDGE_GOES_UP, *HARMLESS),
    shared=SHARED,
    vocabulary=VOCABULARY,
    bears_out=levels_agree,
)
