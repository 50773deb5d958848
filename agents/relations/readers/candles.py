"""Markets on an exchange's one-minute candles, related across events whatever their wording."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import AMOUNT, amount, restates
from agents.relations.cancellation import has_fallback
from agents.relations.claims import Bet, Claim, Reader, ladder_with_brackets
from agents.relations.comparisons import DEFERS_LEVEL, includes_its_level, read_comparison
from agents.relations.phrasebooks.candles import PHRASEBOOK
from agents.relations.ranges import Range
from agents.relations.readers.brackets import bounds, written_range
from agents.relations.relation import Relation
from agents.relations.text import cached, depends_on_other_rungs, is_yes_no, plain, sentences, words
from agents.relations.windows import Window, read_timing

_CANDLE = re.compile(
    r"\b(?P<which>any|the) (?P<exchange>[a-z]+) (?:1|one)[- ]minute candle for (?:[a-z$]+ ){0,2}?"
    r"\(?(?P<base>[a-z0-9]{2,12}?)[/_-]?(?P<quote>usd[tch]?)\b"
)
_FIELD = re.compile(r"\b(high|low|close) price\b")
_DERIVED = re.compile(r"\b(?:impl\w+|valuation|fdv|market cap\w*|multipl\w+|divid\w+|average|ratio|before)\b")
_STATED_LEVEL = re.compile(rf"\b(?:price of|than|above|below|at least|at most) ({AMOUNT})")
_BOILERPLATE = re.compile(
    r"otherwise,? (?:this market|the market|it) will resolve to no$"
    r"|the resolution source (?:for this market )?is"
    r"|please note that (?:the outcome of )?this market (?:is about|depends solely on) the price"
    r"|prices from other exchanges|price precision is|[a-z ]+ exactly between two brackets"
)
# All that it takes to name a candle, a window and a level. Another word may be another condition.
_PLAIN_CLAUSE = words(
    "this market will immediately resolve to yes if according the a an has is its of for at on in by from and"
    " between during through final high low close price prices equal or greater higher lower less more than"
    " above below least most specified listed title date range month day first last creation et timezone time"
    " zone noon am pm k m million"
)
_PLAIN_SOURCE = words(
    "the resolution source for this market is specifically high low close prices currently available at with"
    " chart settings set to on m one minute candles and selected top bar spot https www com en trade"
)
_DERIVATIVE = re.compile(r"futures|\bperp(?:etual)?s?\b|\bswaps?\b|\b(?:mark|index) price")


class Series(NamedTuple):
    exchange: str
    pair: str
    field: str
    # The candle, for a close. Highs and lows have windows instead.
    minute: datetime | None
    # Sentences, and words on the source, that this reader does not know. Related markets must share them.
    fine_print: frozenset[str]


def read(market: Market) -> list[Claim]:
    found = _candle_in(market.rules) if "candle" in market.rules and is_yes_no(market) else None
    if found is None or depends_on_other_rungs(market.rules):
        return []
    clause, any_candle, series = found
    ranges = _ranges(market, clause)
    if ranges is None:
        return []
    claim = Claim(Bet.on(market), series, *ranges)
    if series.field == "close":
        minute = None if any_candle or has_fallback(market.rules) else _minute(market, clause)
        return _at_one_minute(claim, series, minute) if minute else []
    timing = read_timing(market) if any_candle and not market.neg_risk_group else None
    if timing is None or claim.possibly.rises != (series.field == "high"):
        return []
    return [replace(claim, window=timing.window)]


@cached
def _candle_in(rules: str) -> tuple[str, bool, Series] | None:
    clause, *others = sentences(rules)
    candle, fields = _CANDLE.search(clause), _FIELD.findall(clause)
    if candle is None or len(fields) != 1 or _DERIVED.search(clause) or dates.OTHER_ZONE.search(clause):
        return None
    base, quote = candle["base"], candle["quote"]
    names = words(f"{candle[0]} {base} {quote} {base}{quote}")
    if words(dates.ANY_DATE.sub(" ", clause)) - names - _PLAIN_CLAUSE:
        return None
    source = " ".join(sentence for sentence in others if sentence.startswith("the resolution source"))
    fine_print = frozenset(sentence for sentence in others if not _BOILERPLATE.match(sentence)).union(
        words(source) - names - _PLAIN_SOURCE, _DERIVATIVE.findall(plain(rules))
    )
    pair = f"{base}/{quote}".upper()
    return clause, candle["which"] == "any", Series(candle["exchange"], pair, fields[0], None, fine_print)


def _ranges(market: Market, clause: str) -> tuple[Range, Range] | None:
    if "resolve according to" in clause:
        written = written_range(market) if market.neg_risk_group else None
        return written and bounds(written, market.rules)
    comparison = read_comparison(market)
    if comparison is None:
        return None
    stated = [amount(text) for text in _STATED_LEVEL.findall(clause)]
    if len(stated) == 1 and restates(stated[0], comparison.level):
        comparison = replace(comparison, level=stated[0])
    elif stated or not DEFERS_LEVEL.search(clause):
        return None
    values = comparison.range(strict=not includes_its_level(clause))
    return values, values


def _minute(market: Market, clause: str) -> datetime | None:
    question = plain(market.question)
    times = {dates.clock(text) for text in dates.ANY_TIME.findall(f"{clause} {question}")}
    written = [dates.period(text) for text in dates.ANY_DAY.findall(f"{clause} {question}")]
    if len(times) != 1 or len({(day.month, day.day) for day in written}) != 1:
        return None
    day = dates.dated(max(written, key=lambda period: period.year or 0), market)
    days = day.days() if day else None
    return dates.moment(days[0], times.pop()) if days else None


def _at_one_minute(claim: Claim, series: Series, minute: datetime) -> list[Claim]:
    """The claims on a close, and what each proves of that minute's high and low."""
    claims = []
    for side in claim.with_opposite():
        claims.append(replace(side, subject=series._replace(minute=minute)))
        low, high = side.possibly
        for field, reached in (("high", Range(low=low)), ("low", Range(high=high))):
            if reached != Range():
                subject = series._replace(field=field)
                claims.append(Claim(side.bet, subject, reached, None, Window(minute, minute)))
    return claims


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    return ladder_with_brackets(claims, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    series = narrow.subject
    assert isinstance(series, Series)
    source = f"Both settle on {series.exchange.title()}'s one-minute {series.pair} candles"
    if series.minute:
        when = Window(series.minute, series.minute)
        return f"{source}, and a close at {when} that is {narrow.possibly} is {wide.surely}."
    seen = (
        f"close of {narrow.possibly} at"
        if narrow.surely is None
        else f"{series.field} of {narrow.possibly} from"
    )
    return (
        f"{source}, and a {seen} {narrow.window} means a {series.field} of {wide.surely} from {wide.window}."
    )


READER = Reader("candles", read, relate, allows=("time", "start", "measure"), phrasebook=PHRASEBOOK)
