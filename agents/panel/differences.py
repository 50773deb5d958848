"""Finds where two markets' rules differ, beyond what their questions explain."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import time
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from agents.panel.calendar_words import without_implied
from agents.panel.excuses import Asked, explained
from agents.panel.sources import is_named_in
from agents.panel.tokens import Token, passages, sentence_around, values
from agents.panel.wording import Wording
from agents.relations.claims import Term
from agents.relations.dates import OTHER_ZONE, Period

LONGEST_QUOTE = 160
# Aligning is worse than quadratic. Passages with more words, or more pairs of equal words, differ as a whole.
MOST_WORDS_ALIGNED = 2_000
MOST_PAIRS_ALIGNED = 20_000

# These only name a difference that has been found. No list of words decides whether there is one.
_CALLED_OFF = re.compile(r"cancel|postpon|abandon|\bvoid|forfeit|delayed|not completed|50.50|refund")
_SOURCE = re.compile(r"\bsources?\b|https?:|www\.|published (?:on|by)|reported by")
_WINDOW_WORD = re.compile(r"\b(?:(between|from|since|after|starting|beginning)|and|to|through|until|by)\b")
_OF_TIME = re.compile(r"\b(?:e[sd]?t|noon|midnight|eastern|pacific|minutes?|hours?|creation|overtime)\b")


class Difference(NamedTuple):
    term: Term
    words: str
    theirs: str
    # Where the words stand in the rules. None for a difference that is not one stretch of them.
    span: tuple[int, int] | None = None

    def __str__(self) -> str:
        if self.words and self.theirs:
            return f"{self.term}: {quoted(self.words)} against {quoted(self.theirs)}"
        return f"{self.term}: {'adds' if self.words else 'lacks'} {quoted(self.words or self.theirs)}"


def quoted(words: str) -> str:
    words = " ".join(words.split())
    return f"“{words if len(words) <= LONGEST_QUOTE else words[:LONGEST_QUOTE] + '…'}”"


@lru_cache(maxsize=4096)
def differences(mine: Wording, theirs: Wording) -> tuple[Difference, ...]:
    """What the first says differently from the second, beyond what their questions explain."""
    found = [
        _describe(mine.rules, own, theirs.rules, other)
        for own, other in _unexplained(mine.rules, theirs.rules, mine, theirs)
    ]
    if _sources_differ(mine, theirs):
        found.append(Difference("source", mine.source, theirs.source))
    return tuple(found)


def _sources_differ(mine: Wording, theirs: Wording) -> bool:
    if mine.source and theirs.source:
        return bool(_unexplained(mine.source, theirs.source, mine, theirs))
    # The field is often left empty, so a lone one counts only where it says something new.
    return not all(is_named_in(each.source, each.rules) for each in (mine, theirs) if each.source)


class _Stretch(NamedTuple):
    tokens: Sequence[Token]
    start: int
    end: int


def _unexplained(text: str, other: str, mine: Wording, theirs: Wording) -> list[tuple[_Stretch, _Stretch]]:
    if text == other:
        return []
    asked = Asked(mine, theirs), Asked(theirs, mine)
    teams = {value for value in asked[0].labels & asked[1].labels if isinstance(value, str)}
    changes = _changes(text, other, teams, {*asked[0].years, *asked[1].years})
    return [pair for pair in changes if not explained(pair[0].tokens, pair[1].tokens, *asked)]


def _changes(text: str, other: str, teams: set[str], years: set[int]) -> Iterator[tuple[_Stretch, _Stretch]]:
    # The alignment depends on which text comes first, and two seats must agree on whether they differ.
    if text > other:
        yield from ((own, theirs) for theirs, own in _changes(other, text, teams, years))
        return
    own, theirs = _unshared(text, other), _unshared(other, text)
    times = Counter(token.value for token in own)
    pairs = sum(times[token.value] for token in theirs)
    if len(own) + len(theirs) > MOST_WORDS_ALIGNED or pairs > MOST_PAIRS_ALIGNED:
        yield _stretch(own, 0, len(own), text), _stretch(theirs, 0, len(theirs), other)
        return
    own, theirs = without_implied([own, theirs], years)
    # Two sides of a game name the same teams in opposite places, so a name must not anchor the alignment.
    matcher = SequenceMatcher(
        lambda value: value in teams, [t.value for t in own], [t.value for t in theirs], autojunk=False
    )
    for change, start, end, their_start, their_end in matcher.get_opcodes():
        if change != "equal":
            yield _stretch(own, start, end, text), _stretch(theirs, their_start, their_end, other)


def _unshared(text: str, other: str) -> list[Token]:
    """The tokens of the passages that the other text lacks. Their order alone is no difference."""
    shared = {passage.values for passage in passages(other)}
    return [token for each in passages(text) if each.values not in shared for token in each.tokens]


def _stretch(tokens: list[Token], start: int, end: int, text: str) -> _Stretch:
    if start < end:
        return _Stretch(tokens[start:end], tokens[start].start, tokens[end - 1].end)
    place = tokens[start - 1].end if start else tokens[0].start if tokens else len(text)
    return _Stretch((), place, place)


def _describe(text: str, own: _Stretch, other_text: str, other: _Stretch) -> Difference:
    terms = [_term(*side) for side in ((text, own), (other_text, other)) if side[1].tokens]
    term = "start" if "start" in terms else terms[0]
    return Difference(term, text[own.start : own.end], other_text[other.start : other.end], own[1:])


def _term(text: str, stretch: _Stretch) -> Term:
    opens, closes = sentence_around(text, stretch.start)
    sentence, words = text[opens:closes].lower(), text[stretch.start : stretch.end].lower()
    if _CALLED_OFF.search(sentence):
        return "cancellation"
    dated = any(isinstance(value, time | Period) for value in values(words)) or "creation" in words
    opening_word = ["", *_WINDOW_WORD.findall(text[opens : stretch.start].lower())][-1]
    if dated and (opening_word or words.startswith("between")):
        return "start"
    if dated or _OF_TIME.search(words) or OTHER_ZONE.search(words):
        return "time"
    return "source" if _SOURCE.search(sentence) else "measure"
