"""Brackets and thresholds on one published figure, such as a day's closing price, across events."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.cancellation import has_fallback
from agents.relations.claims import Bet, Claim, Reader, ladder_with_brackets
from agents.relations.comparisons import DEFERS_LEVEL, includes_its_level, read_comparison
from agents.relations.phrasebook import unknown_sentences
from agents.relations.phrasebooks.figures import PHRASEBOOK
from agents.relations.readers.brackets import bounds, written_range
from agents.relations.relation import Relation
from agents.relations.text import (
    cached,
    depends_on_other_rungs,
    has_digit,
    is_yes_no,
    leans_on_event,
    plain,
    sentences,
    words,
)
from agents.relations.windows import MENTIONS_CREATION

_OF_BRACKET = re.compile(r"this market will resolve (?:according to|based on) the (.+)")
_OF_THRESHOLD = re.compile(
    r"this market will resolve to yes if the (.+?) is "
    r"((?:equal to or |at or )?(?:(?:higher|greater|lower|less) than|above|below|at least|at most)"
    r" the [a-z ]{1,200})"
)
_SPECIFIED_DAY = re.compile(
    r"\b(?:specified|listed) (?:date|day|week)|\b(?:date|day|week) (?:specified|listed)"
)
_NOT_ONE_VALUE = re.compile(r"\b(?:any|ever|by|before|next|specified|listed|named|this)\b")
_LINK = re.compile(r"https?://(?:www\.)?([^\s,)]*[^\s,)./])")
# Terms that make two readings of a figure with one name differ.
_VARIANTS = re.compile(
    r"revis|correct|first publish|initial|prelim|adjust|after.hours|pre.market|round|averag"
)
# An unknown sentence with these words may say which of several figures with one name is meant.
_CHOOSES = re.compile(r"\b(?:only|used?|uses|considered|counts?|counted|refers?|means|includ\w+|exclud\w+)\b")
# How a question can put a level and a date to a figure. Any other word may say which figure is meant.
_ASKING = words(
    "will the it its figure price value be is close settle finish end at of on in to and or between over"
    " under above below more less greater higher lower than least most final last trading day week friday"
    " k m b t bn thousand million billion trillion"
)
# Dollars are left out, because an index is written both with them and without.
_UNIT = re.compile(r"[€£¥¢%]|°[cf]?")


class Figure(NamedTuple):
    name: str
    when: Hashable
    links: frozenset[str]
    variants: frozenset[str]
    # What the question says of the subject and the unit, beyond the figure's name.
    asked: frozenset[str] = frozenset()


def read(market: Market) -> list[Claim]:
    found = _figure_in(market.rules) if is_yes_no(market) and has_digit(market.question) else None
    if found is None:
        return []
    figure, test = found
    when = _when(figure.name, market)
    if when is None or leans_on_event(market):
        return []
    if test and (comparison := read_comparison(market)):
        possibly = surely = comparison.range(strict=not includes_its_level(test))
    elif not test and market.neg_risk_group and (written := written_range(market)):
        possibly, surely = bounds(written, market.rules)
    else:
        return []
    subject = figure._replace(when=when, asked=_asked(figure.name, market))
    return Claim(Bet.on(market), subject, possibly, surely).with_opposite()


def _asked(name: str, market: Market) -> frozenset[str]:
    text = dates.ANY_DATE.sub(" ", plain(f"{market.question} {market.title}"))
    return frozenset((words(text) - words(name) - _ASKING).union(_UNIT.findall(text)))


@cached
def _figure_in(rules: str) -> tuple[Figure, str] | None:
    """The figure that the first sentence names and, for a threshold, the test that it must pass."""
    first, text = next(iter(sentences(rules)), ""), plain(rules)
    if threshold := _OF_THRESHOLD.fullmatch(first):
        name, test = threshold.groups()
    elif bracket := _OF_BRACKET.fullmatch(first):
        name, test = bracket[1], ""
    else:
        return None
    if (test and not DEFERS_LEVEL.search(test)) or _NOT_ONE_VALUE.search(_SPECIFIED_DAY.sub("", name)):
        return None
    if has_fallback(rules) or depends_on_other_rungs(rules) or MENTIONS_CREATION.search(text):
        return None
    choices = (
        each for each in unknown_sentences(rules, PHRASEBOOK) if each != first and _CHOOSES.search(each)
    )
    return Figure(
        name, None, frozenset(_LINK.findall(text)), frozenset({*_VARIANTS.findall(text), *choices})
    ), test


def _when(name: str, market: Market) -> Hashable:
    """What fixes the figure's date, beyond its name. None where nothing does."""
    question = plain(market.question)
    deferred = _SPECIFIED_DAY.search(name)
    written = (dates.ANY_DAY if deferred else dates.ANY_DATE).search(question if deferred else name)
    period = written and dates.dated(dates.period(written[0]), market)
    return period and (period, tuple(dates.ANY_TIME.findall(question)))


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    return ladder_with_brackets(claims, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    assert isinstance(narrow.subject, Figure)
    return (
        f'Both settle on "the {narrow.subject.name}", and a value that is {narrow.possibly} is {wide.surely}.'
    )


READER = Reader("figures", read, relate, phrasebook=PHRASEBOOK)
