"""A text as words and values, so that "11:59 PM" equals "23:59" and "$1.2M" equals "1,200,000"."""

import re
import unicodedata
from datetime import time
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from agents.relations import dates
from agents.relations.amounts import AMOUNT, amount
from agents.relations.dates import Period

Value = str | Decimal | time | Period

_TOKEN = re.compile(
    rf"(?P<time>{dates.TIME})|(?P<day>{dates.DAY})"
    rf"|(?P<period>(?!(?-i:may))(?:{dates.MONTH}|\bq[1-4]\b)(?:(?:,| of)? {dates.YEAR})?)"
    rf"|(?P<amount>{AMOUNT})(?:(?:st|nd|rd|th)\b)?"
    r"|(?:[^\W\d_]\.){2,}|[^\W\d_]+|\d+|[<>=≤≥%€£+↑↓]",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r".+?(?:[.!?。][\"\u201d]?(?= [A-Z\"\u201c])|$)", re.MULTILINE)
# Each replacement keeps the length, so that a token's place is its place in the original.
_DASHES = str.maketrans("\u2010\u2011\u2013\u2014\u2212", "-----")
_ARTICLES = {"the", "The", "a", "an", "An"}
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPELLINGS: dict[str, Value] = {"cancelled": "canceled"} | {
    word: Decimal(count) for count, word in enumerate(_COUNTS)
}


class Token(NamedTuple):
    value: Value
    start: int
    end: int
    capitalised: bool


class Sentence(NamedTuple):
    values: tuple[Value, ...]
    tokens: tuple[Token, ...]


@lru_cache(maxsize=512)
def sentences(text: str) -> tuple[Sentence, ...]:
    text = text.translate(_DASHES)
    split = (_tokens(text, *found.span()) for found in _SENTENCE.finditer(text))
    return tuple(Sentence(tuple(token.value for token in each), each) for each in split if each)


@lru_cache(maxsize=2048)
def values(text: str) -> tuple[Value, ...]:
    return tuple(token.value for token in _tokens(text.translate(_DASHES), 0, len(text)))


def sentence_around(text: str, place: int) -> tuple[int, int]:
    spans = (found.span() for found in _SENTENCE.finditer(text))
    return next((span for span in spans if place < span[1]), (len(text), len(text)))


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
    """Accents, the stops of "U.S." and a plural's "s" make no difference."""
    letters = unicodedata.normalize("NFKD", text.replace(".", ""))
    word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _SPELLINGS.get(word, word.removesuffix("s") if len(word) > 3 else word)
