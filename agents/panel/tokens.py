"""A text as words and values, so that "11:59 PM" equals "23:59" and "$1.2M" equals "1,200,000"."""

import re
import unicodedata
from bisect import bisect_right
from datetime import time
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from agents.relations import dates
from agents.relations.amounts import AMOUNT, amount
from agents.relations.dates import Period

Value = str | Decimal | time | Period

# In characters. Few real sentences are as long.
SENTENCE_REACH = 1_000

_TOKEN = re.compile(
    rf"(?P<time>{dates.TIME})|(?P<day>{dates.DAY})"
    rf"|(?P<period>(?!(?-i:may))(?:{dates.MONTH}|\bq[1-4]\b)(?:(?:,| of)? {dates.YEAR})?)"
    rf"|(?P<amount>{AMOUNT})(?:(?:st|nd|rd|th)\b)?"
    r"|(?:[^\W\d_]\.){2,}|[^\W\d_]+|\d+|[<>=≤≥%€£+↑↓]",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r".+?(?:[.!?。][\"\u201d]?(?= [A-Z\"\u201c])|$)", re.MULTILINE)
# "Otherwise, No." and a bare "This market resolves 50-50." mean nothing without the sentence before.
_LEANS_BACK = re.compile(
    r"\W*(?:(?:it|they|otherwise|then|if (?:so|not)|in (?:that|this|such))\b"
    r"|th(?:is|e) market (?:will )?(?:then )?resolves? (?:to |as )?\S+$)",
    re.IGNORECASE,
)
# Each replacement keeps the length, so that a token's place is its place in the original.
_DASHES = str.maketrans("\u2010\u2011\u2013\u2014\u2212", "-----")
_ARTICLES = {"the", "The", "a", "an", "An"}
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SINGULARS = {"are": "is", "were": "was", "have": "has", "does": "do", "people": "person"}
_SPELLINGS: dict[str, Value] = {
    "cancelled": "canceled",
    **_SINGULARS,
    **{word: Decimal(count) for count, word in enumerate(_COUNTS)},
}


class Token(NamedTuple):
    value: Value
    start: int
    end: int
    capitalised: bool


class Passage(NamedTuple):
    """A sentence, with those after it that lean on it."""

    values: tuple[Value, ...]
    tokens: tuple[Token, ...]


@lru_cache(maxsize=512)
def passages(text: str) -> tuple[Passage, ...]:
    text = text.translate(_DASHES)
    split: list[list[Token]] = []
    for found in _SENTENCE.finditer(text):
        if not split or not _LEANS_BACK.match(found[0]):
            split.append([])
        split[-1] += _tokens(text, *found.span())
    return tuple(Passage(tuple(token.value for token in each), tuple(each)) for each in split if each)


@lru_cache(maxsize=2048)
def values(text: str) -> tuple[Value, ...]:
    return tuple(token.value for token in _tokens(text.translate(_DASHES), 0, len(text)))


def sentence_around(text: str, place: int) -> tuple[int, int]:
    """Where the sentence at this place begins and ends, as far as `SENTENCE_REACH` each way."""
    spans = _sentence_spans(text)
    start, end = spans[bisect_right(spans, place, hi=len(spans) - 1, key=lambda span: span[1])]
    return max(start, place - SENTENCE_REACH), min(end, place + SENTENCE_REACH)


@lru_cache(maxsize=16)
def _sentence_spans(text: str) -> list[tuple[int, int]]:
    return [*(found.span() for found in _SENTENCE.finditer(text)), (len(text), len(text))]


def _tokens(text: str, start: int, end: int) -> tuple[Token, ...]:
    return tuple(
        Token(_value(found), *found.span(), found[0][0].isupper())
        for found in _TOKEN.finditer(text, start, end)
        if found[0] not in _ARTICLES
    )


def _value(found: re.Match[str]) -> Value:
    text = found[0].lower()
    if found["time"]:
        return dates.clock(text)
    if found["day"] or found["period"]:
        return dates.period(text)
    if found["amount"]:
        return amount(found["amount"].lower())
    return _word(text)


@lru_cache(maxsize=8192)
def _word(text: str) -> Value:
    """Accents, the stops of "U.S." and a plural make no difference."""
    letters = unicodedata.normalize("NFKD", text.replace(".", ""))
    word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _SPELLINGS.get(word, _stem(word) if len(word) > 3 else word)


def _stem(word: str) -> str:
    """What a singular and its plural share: "country" and "countries", "launch" and "launches"."""
    word = re.sub(r"(?<=\w\w)ies?$", "y", word)
    return re.sub(r"(?:(?<=ch|sh|ss)|(?<=x))es?$", "", word).removesuffix("s")
