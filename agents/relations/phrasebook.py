"""Accounts for every word of a market's text, against the wording that a reader is known to read rightly.

A pattern must match a whole passage: a question, a short name or one sentence of the rules. Passages are
plain (see `text.plain`), and lack their commas and their closing mark. A named group is a slot:

- `(?P<source>...)`: all markets of a relation must fill it alike, or all leave it out.
- `(?P<stated_source>...)`: a market may leave it out, but those that fill it must agree.
- `(?P<own_level>...)`: one value within a market, which may differ from the next market's.
- `(?P<any_example_words>...)`: need not agree with anything.
- A slot whose name ends in `name` must also hold a proper name, which the market writes with capitals.
- One that ends in `words` may hold only proper names, links and words of the phrasebook's `vocabulary`.

One pattern may fill a slot twice. Digits after a slot's name are dropped.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import count
from typing import Literal, NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import AMOUNT, ANY_AMOUNT
from agents.relations.text import cached, has_digit, plain, sentences

# Words that begin a clause or limit one. No name holds them, so a name cannot hide a condition.
_GRAMMAR = (
    r"(?:if|unless|not|no|never|only|but|or|nor|except|excluding|including|without|with|while|when|whichever"
    r"|which|that|who|before|after|until|than|by|is|are|was|be|has|have|does|will|then|minus|plus|per|at|on"
    r"|in|for|from|to|as|over|under|above|below|provided|otherwise|exactly|yes"
    r"|resolves?|pays?|loses?|counts?|void|highest|lowest|strikes?|deadline|listed|every|each|none"
    r"|winner|wins|takes|reach|hit|touch|dip)"
)
_NAME_WORD = rf"(?!{_GRAMMAR}(?: |$))[\w&$][\w&.'-]{{0,30}}"
NAME = rf"{_NAME_WORD}(?: {_NAME_WORD}){{0,5}}?"
LINK = r"https?://[^\s()]{1,300}"
# A day, with or without a time of day in New York.
MOMENT = (
    rf"(?:{dates.TIME}(?: {dates.ZONE})? (?:on )?)?{dates.DAY}(?: (?:at )?{dates.TIME})?(?: {dates.ZONE})?"
)
RESOLVES = r"(?:this market|the market|it) (?:will )?(?:immediately )?resolves?(?: immediately)?(?: to)?"

_HAS_GRAMMAR = re.compile(rf"(?<!\S){_GRAMMAR}(?!\S)|[;!?]")
_ANY_LINK = re.compile(LINK)
_CONNECTORS = frozenset({"of", "the", "and", "de", "la", "&", "x"})
_LONGEST_NAME = 80
_SHORT_NAMES = (rf"(?:[↑↓<>≤≥] ?)?{AMOUNT}[%+]{{0,2}}", rf"(?:by |before )?{dates.DATE}")
_DATE_OR_AMOUNT = re.compile(rf"{dates.DATE}|{AMOUNT}")

Part = Literal["questions", "titles", "labels", "sources", "conditions", "harmless", "shared"]
Slots = Mapping[str, set[str]]


class Term(NamedTuple):
    slot: str
    value: str


@dataclass(frozen=True, slots=True)
class Account:
    """What a phrasebook makes of one market."""

    # The passages that it does not know, or that disagree with each other.
    unread: tuple[str, ...]
    # What related markets must agree on, each with the passage that says it.
    terms: Mapping[Term, str]
    # The wording without the market's own names, numbers and dates.
    shape: tuple[str, ...]
    # The question's dates and its levels, where a passage is unread.
    days: frozenset[str]
    levels: frozenset[str]


@dataclass(frozen=True, eq=False)
class Phrasebook:
    """The wording in which a reader's relations are known to hold. Anything else is left to a person."""

    questions: Sequence[str] = ()
    # The sentence that the reader takes its claim from. A market must have exactly one.
    conditions: Sequence[str] = ()
    # Sentences that cannot break this reader's relations, even if only one of the markets has them.
    harmless: Sequence[str] = ()
    # Sentences that cannot break them provided that every market has them, word for word.
    shared: Sequence[str] = ()
    # A short name that only repeats part of the question needs no pattern.
    titles: Sequence[str] = _SHORT_NAMES
    # The two outcomes, as "first / second".
    labels: Sequence[str] = ("yes / no",)
    sources: Sequence[str] = (rf"(?P<stated_link>{LINK}?)/?",)
    vocabulary: Set[str] = frozenset()
    # The market's own names as it writes them, such as its teams, each with the mark that stands for it
    # in the patterns, such as "<home>".
    names: Callable[[Market], Mapping[str, str]] = field(default=lambda _: {})
    # Whether the filled slots say what the reader took the market to say.
    bears_out: Callable[[Market, Slots], bool] = field(default=lambda *_: True)


class _Passage(NamedTuple):
    text: str
    # None where no pattern matches.
    part: Part | None = None
    pattern: str = ""
    terms: tuple[Term, ...] = ()


def account_for(market: Market, book: Phrasebook) -> Account:
    """Match every passage of the market against the phrasebook."""
    marks = _marks(book.names(market))
    passages = [*_heading(market, book, marks), *_rules(book, _masked(market.rules, marks))]
    filled: defaultdict[str, set[str]] = defaultdict(set)
    terms: dict[Term, str] = {}
    for passage in passages:
        for term in passage.terms:
            filled[term.slot].add(term.value)
            terms[term] = passage.text
    wrong = {slot for slot, values in filled.items() if not _is_well_filled(slot, values, market, book)}
    unread = [
        each.text
        for each in passages
        if not each.part or (wrong and wrong & {slot for slot, _ in each.terms})
    ]
    conditions = [each.text for each in passages if each.part == "conditions"]
    if not unread and (len(conditions) != 1 or not book.bears_out(market, filled)):
        stating = (each.text for each in passages if any(slot.startswith("own_") for slot, _ in each.terms))
        unread = [passages[0].text, *conditions, *stating]
    own = frozenset(_DATE_OR_AMOUNT.findall(plain(market.question)) if unread else ())
    days = frozenset(filter(dates.ANY_DATE.fullmatch, own))
    return Account(
        tuple(_unmasked(text, marks) for text in dict.fromkeys(unread)),
        {
            term: _unmasked(text, marks)
            for term, text in terms.items()
            if not term.slot.startswith(("own_", "any_"))
        },
        tuple(_without(own, each.text) if each.text in unread else each.pattern for each in passages),
        days,
        own - days,
    )


def unknown_sentences(rules: str, book: Phrasebook) -> list[str]:
    """The sentences of the rules that match no pattern."""
    return [passage.text for passage in _rules(book, plain(rules)) if not passage.part]


def _heading(market: Market, book: Phrasebook, marks: Mapping[str, str]) -> Iterator[_Passage]:
    question, title = _masked(market.question, marks), _masked(market.title, marks)
    yield _match(book, ("questions",), question)
    yield _match(book, ("labels",), _masked(" / ".join(market.labels), marks))
    if title and ((found := _match(book, ("titles",), title)).part or f" {title} " not in _padded(question)):
        yield found
    if market.resolution_source:
        yield _match(book, ("sources",), plain(market.resolution_source))


def _padded(question: str) -> str:
    return f" {question.rstrip('?')} "


@lru_cache(maxsize=4096)
def _rules(book: Phrasebook, rules: str) -> tuple[_Passage, ...]:
    return tuple(_match(book, ("conditions", "harmless", "shared"), each) for each in sentences(rules))


@lru_cache(maxsize=16384)
def _match(book: Phrasebook, parts: tuple[Part, ...], text: str) -> _Passage:
    bare = text.replace(", ", " ").rstrip("?:.,")
    for part, pattern in _compiled(book, parts):
        if found := pattern.fullmatch(bare):
            slots = found.groupdict().items()
            terms = [Term(slot.rstrip("0123456789"), value) for slot, value in slots if value is not None]
            if part == "shared":
                terms.append(Term("sentence", bare))
            return _Passage(text, part, pattern.pattern, tuple(terms))
    return _Passage(text)


@cache
def _compiled(book: Phrasebook, parts: tuple[Part, ...]) -> list[tuple[Part, re.Pattern[str]]]:
    return [(part, re.compile(_numbered(pattern))) for part in parts for pattern in getattr(book, part)]


def _numbered(pattern: str) -> str:
    """The pattern with a number after each slot's name, as `re` refuses two groups of one name."""
    numbers = count()
    return re.sub(r"\(\?P<([a-z_]+)\d*>", lambda slot: f"(?P<{slot[1]}{next(numbers)}>", pattern)


def _is_well_filled(slot: str, values: set[str], market: Market, book: Phrasebook) -> bool:
    if len(values) > 1 and slot.startswith(("own_", "stated_")):
        return False
    if not slot.endswith(("name", "words")):
        return True
    known = book.vocabulary if slot.endswith("words") else _CONNECTORS
    return all(
        word in known or word in _proper(market.rules) or word in _proper(market.question)
        for value in values
        for word in _stems(value)
    )


@cached
def _proper(text: str) -> frozenset[str]:
    """The words that the text writes with a capital or in figures, other than those that begin a clause."""
    written = " ".join(word for word in set(text.split()) if word != word.lower() or has_digit(word))
    return frozenset(word for word in _stems(plain(written)) if not _HAS_GRAMMAR.match(word))


@cached
def _stems(text: str) -> tuple[str, ...]:
    stems = (word.strip("()?:.,'").removesuffix("'s") for word in _ANY_LINK.sub("", text).split())
    return tuple(filter(None, stems))


def _marks(names: Mapping[str, str]) -> dict[str, str]:
    """The plain names with their marks, longest first. One that may hold a clause stays in the text."""
    proper = (name for name in names if 0 < len(name) <= _LONGEST_NAME and not _HAS_GRAMMAR.search(name))
    return {plain(name): names[name] for name in sorted(proper, key=len, reverse=True)}


def _masked(text: str, marks: Mapping[str, str]) -> str:
    text = plain(text)
    for name, mark in marks.items():
        first, *rest = text.split(name)
        for piece in rest:
            inside_a_word = first[-1:].isalnum() or piece[:1].isalnum() or first.endswith("<")
            first += (name if inside_a_word else mark) + piece
        text = first
    return text


def _unmasked(text: str, marks: Mapping[str, str]) -> str:
    for name, mark in marks.items():
        text = text.replace(mark, name)
    return text


def _without(own: Iterable[str], text: str) -> str:
    """An unread passage without the question's levels and dates. Its other numbers may matter, and stay."""
    days = {_without_year(value) for value in own}
    return _DATE_OR_AMOUNT.sub(lambda found: "#" if _without_year(found[0]) in days else found[0], text)


def _without_year(value: str) -> str:
    return value if ANY_AMOUNT.fullmatch(value) else dates.ANY_YEAR.sub("", value).rstrip(", ")
