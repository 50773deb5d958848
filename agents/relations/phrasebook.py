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
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import AMOUNT, ANY_AMOUNT
from agents.relations.patterns import Pattern
from agents.relations.text import cached, has_digit, plain, split_sentences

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
Slots = Mapping[str, Set[str]]
Marks = tuple[tuple[str, str], ...]

_IN_RULES: tuple[Part, ...] = ("conditions", "harmless", "shared")
_ONE_VALUE = ("own_", "stated_")


class Term(NamedTuple):
    slot: str
    value: str


class Account(NamedTuple):
    """What a phrasebook makes of one market. Its passages have marks in place of the market's names."""

    # The passages that it does not know, or that disagree with each other.
    unread: tuple[str, ...]
    # What related markets must agree on, each with the passage that says it.
    terms: Mapping[Term, str]
    marks: Marks
    # The wording without the market's own names, numbers and dates.
    shape: tuple[str, ...]
    # The question's dates and its levels, where a passage is unread.
    days: frozenset[str] = frozenset()
    levels: frozenset[str] = frozenset()

    def unmasked(self, passage: str) -> str:
        for name, mark in self.marks:
            passage = passage.replace(mark, name)
        return passage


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
    claimed_names: tuple[Term, ...] = ()


class _Section(NamedTuple):
    """A market's heading or its rules, matched once for all the markets that share it."""

    passages: tuple[_Passage, ...]
    filled: dict[str, frozenset[str]]
    terms: dict[Term, str]
    patterns: tuple[str, ...]
    # The slots' words that are acceptable only if the market writes them as proper names.
    claimed_names: frozenset[Term]
    conditions: int
    is_known: bool


def account_for(market: Market, book: Phrasebook) -> Account:
    """Match every passage of the market against the phrasebook."""
    marks = _marks(tuple(book.names(market).items()))
    question, title = _masked(market.question, marks), _masked(market.title, marks)
    labels = _masked(" / ".join(market.labels), marks)
    heading = _heading(book, question, labels, title, market.resolution_source)
    rules = _rules(book, _masked(market.rules, marks))
    filled = heading.filled | rules.filled
    for slot in heading.filled.keys() & rules.filled.keys():
        filled[slot] |= heading.filled[slot]
    wrong = {slot for slot, values in filled.items() if len(values) > 1 and slot.startswith(_ONE_VALUE)}
    wrong.update(
        slot
        for slot, word in heading.claimed_names | rules.claimed_names
        if not (_is_proper(word, market.question) or _is_proper(word, market.rules))
    )
    terms, passages = heading.terms | rules.terms, heading.passages + rules.passages
    if wrong or not (heading.is_known and rules.is_known):
        unread = [each for each in passages if not each.part or any(slot in wrong for slot, _ in each.terms)]
    elif rules.conditions != 1 or not book.bears_out(market, filled):
        unread = [each for each in passages if _states_the_claim(each)]
    else:
        return Account((), terms, marks, heading.patterns + rules.patterns)
    own = frozenset(_DATE_OR_AMOUNT.findall(plain(market.question)))
    days = frozenset(filter(dates.ANY_DATE.fullmatch, own))
    shape = tuple(_without(own, each.text) if each in unread else each.pattern for each in passages)
    return Account(tuple(each.text for each in unread), terms, marks, shape, days, own - days)


def unknown_sentences(rules: str, book: Phrasebook) -> list[str]:
    """The sentences of the rules that match no pattern."""
    return [passage.text for passage in _rules(book, plain(rules)).passages if not passage.part]


def _states_the_claim(passage: _Passage) -> bool:
    has_own_value = any(slot.startswith("own_") and value for slot, value in passage.terms)
    return has_own_value or passage.part in ("questions", "conditions")


@lru_cache(maxsize=4096)
def _heading(book: Phrasebook, question: str, labels: str, title: str, source: str) -> _Section:
    passages = [_match(book, ("questions",), question), _match(book, ("labels",), labels)]
    if title:
        found = _match(book, ("titles",), title)
        passages += [found] if found.part or f" {title} " not in f" {question.rstrip('?')} " else []
    if source:
        passages.append(_match(book, ("sources",), plain(source)))
    return _section(passages)


@lru_cache(maxsize=4096)
def _rules(book: Phrasebook, rules: str) -> _Section:
    return _section([_match(book, _IN_RULES, each) for each in split_sentences(rules)])


def _section(passages: Sequence[_Passage]) -> _Section:
    said = {term: passage.text for passage in passages for term in passage.terms}
    filled: dict[str, frozenset[str]] = {}
    for slot, value in said:
        filled[slot] = filled[slot] | {value} if slot in filled else frozenset((value,))
    parts = [passage.part for passage in passages]
    return _Section(
        tuple(passages),
        filled,
        {term: text for term, text in said.items() if not term.slot.startswith(("own_", "any_"))},
        tuple([passage.pattern for passage in passages]),
        frozenset([name for passage in passages for name in passage.claimed_names]),
        parts.count("conditions"),
        None not in parts,
    )


@lru_cache(maxsize=16384)
def _match(book: Phrasebook, parts: tuple[Part, ...], text: str) -> _Passage:
    bare = text.replace(", ", " ").rstrip("?:.,")
    for part, pattern in _patterns(book, parts):
        if pattern.needed in bare and (found := pattern.compiled.fullmatch(bare)):
            slots = found.groupdict().items()
            terms = [Term(slot.rstrip("0123456789"), value) for slot, value in slots if value is not None]
            if part == "shared":
                terms.append(Term("sentence", bare))
            return _Passage(text, part, found.re.pattern, tuple(terms), tuple(_claimed_names(book, terms)))
    return _Passage(text)


@cache
def _patterns(book: Phrasebook, parts: tuple[Part, ...]) -> list[tuple[Part, Pattern]]:
    return [(part, Pattern(source)) for part in parts for source in getattr(book, part)]


def _claimed_names(book: Phrasebook, terms: Iterable[Term]) -> Iterator[Term]:
    for slot, value in terms:
        if slot.endswith(("name", "words")):
            known = book.vocabulary if slot.endswith("words") else _CONNECTORS
            stems = (word.strip("()?:.,'").removesuffix("'s") for word in _ANY_LINK.sub("", value).split())
            yield from (Term(slot, word) for word in stems if word and word not in known)


@lru_cache(maxsize=4096)
def _is_proper(word: str, text: str) -> bool:
    """Whether the text writes the word with a capital or in figures, and it begins no clause."""
    if has_digit(word):
        return True
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    lower, start = text.lower(), -1
    while (start := lower.find(word, start + 1)) >= 0:
        end = start + len(word)
        if text[start:end] != word and not (
            text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
        ):
            return not _HAS_GRAMMAR.match(word)
    return False


@cached
def _marks(names: tuple[tuple[str, str], ...]) -> Marks:
    """The plain names with their marks, longest first. One that may hold a clause stays in the text."""
    proper = (
        each for each in names if 0 < len(each[0]) <= _LONGEST_NAME and not _HAS_GRAMMAR.search(each[0])
    )
    return tuple((plain(name), mark) for name, mark in sorted(proper, key=lambda each: -len(each[0])))


def _masked(text: str, marks: Marks) -> str:
    text = plain(text)
    for name, mark in marks:
        if name in text:
            text, *rest = text.split(name)
            for piece in rest:
                inside_a_word = text[-1:].isalnum() or piece[:1].isalnum() or text.endswith("<")
                text += (name if inside_a_word else mark) + piece
    return text


@lru_cache(maxsize=4096)
def _without(own: frozenset[str], text: str) -> str:
    """An unread passage without the question's levels and dates. Its other numbers may matter, and stay."""
    values = {_without_year(value) for value in own}
    if not any(value in text for value in values):
        return text
    return _DATE_OR_AMOUNT.sub(lambda found: "#" if _without_year(found[0]) in values else found[0], text)


@cached
def _without_year(value: str) -> str:
    return value if ANY_AMOUNT.fullmatch(value) else dates.ANY_YEAR.sub("", value).rstrip(", ")
