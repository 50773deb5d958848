"""Groups markets for review. A family is told by its questions, so that odd rules cannot leave it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from agents.markets.market import Market
from agents.panel.common_ground import stated_facts
from agents.panel.tokens import values
from agents.panel.wording import Wording
from agents.relations.claims import Term
from agents.relations.dates import MONTH
from agents.relations.readers import allowed_differences
from agents.relations.text import is_yes_no

# The fewest seats among which one can be outvoted.
QUORUM = 3
MOST_SIBLINGS = 24
# What two families can be compared on. The rest of their rules differs by design.
SHARED_TERMS: tuple[Term, ...] = ("source", "time")

_FALLS = re.compile(r"↓|<|\b(?:dips?|drops?|falls?|lose|below|under|less|fewer|low|lower)\b", re.IGNORECASE)
_SPAN = re.compile(rf"\b(?:(?P<day>on) {MONTH}|(?P<month>in) {MONTH}|{MONTH} \d+(?P<week>-))")
_GLUE = set(values("will by before in on of end to at be"))


@dataclass(frozen=True, slots=True)
class Table:
    """The markets of one review."""

    markets: tuple[Market, ...]
    # Set where the markets are of several families, and only these terms are compared.
    only: tuple[Term, ...] = ()
    # Whether two of its families, or two markets of its one family, state anything that can be compared.
    is_comparable: bool = True

    @property
    def needs_a_vote(self) -> bool:
        """Whether the seats have anything to look at. A model may see more in a term than code does."""
        return self.is_comparable or bool(self.only)

    @property
    def key(self) -> str:
        """The same for as long as the same markets have the same text."""
        texts = (f"{market.id}:{market.text_hash}" for market in self.markets)
        marks = self.only if self.is_comparable else (*self.only, "incomparable")
        return hashlib.blake2b(" ".join((*texts, *marks)).encode(), digest_size=12).hexdigest()


def seat(markets: Sequence[Market], others: Iterable[Market], reader: str = "") -> list[Table]:
    """A table for each family among these markets, and one for the terms that the families must share."""
    named = {market.id for market in markets}
    spare = sorted((market for market in others if market.id not in named), key=_in_order)
    split = families(markets)
    tables = [_of_one_family(_with_siblings(family, spare)) for family in split]
    if len(split) > 1:
        terms = tuple(term for term in SHARED_TERMS if term not in allowed_differences(reader))
        tables.append(Table(tuple(sorted(markets, key=_in_order)), terms, _share_a_fact(split, terms)))
    return [table for table in tables if len(table.markets) > 1]


def _of_one_family(family: list[Market]) -> Table:
    has_rules = any(market.rules.strip() for market in family)
    return Table(tuple(sorted(family, key=_in_order)), is_comparable=has_rules)


def _share_a_fact(split: list[list[Market]], terms: tuple[Term, ...]) -> bool:
    stating = Counter(
        fact
        for family in split
        for fact in {fact for market in family for fact in stated_facts(Wording.of(market), terms)}
    )
    return any(count > 1 for count in stating.values())


def families(markets: Iterable[Market]) -> list[list[Market]]:
    found: list[list[Market]] = []
    for market in sorted(markets, key=_in_order):
        kin = [family for family in found if any(_are_kin(market, member) for member in family)]
        found = [family for family in found if not any(family is each for each in kin)]
        found.append([*(member for family in kin for member in family), market])
    return found


def _with_siblings(family: list[Market], spare: list[Market]) -> list[Market]:
    if len(family) >= QUORUM:
        return family

    def siblings(among: Iterable[Market]) -> list[Market]:
        return list(islice(filter(is_sibling, among), MOST_SIBLINGS))

    def is_sibling(market: Market) -> bool:
        return any(market.event.id == member.event.id and _are_kin(market, member) for member in family)

    # A rung that settled long ago says little about today's wording, so it joins only to make a quorum.
    seated = family + siblings(market for market in spare if not market.closed)
    return seated if len(seated) >= QUORUM else family + siblings(spare)


class _Shape(NamedTuple):
    words: frozenset[str]
    falls: bool
    # Events for a day, a week, a month and a deadline are written from different templates.
    span: str


def _are_kin(one: Market, other: Market) -> bool:
    if one.sports_type != other.sports_type:
        return False
    first, second = _shape(*_names(one)), _shape(*_names(other))
    if one.event.id != other.event.id:
        return first == second and bool(first.words) and not one.sports_type
    if one.sports_type:
        return first.words == second.words
    if (one.neg_risk_group and one.neg_risk_group == other.neg_risk_group) or one.rules == other.rules:
        return True
    alike = 2 * len(first.words & second.words) >= len(first.words | second.words)
    return alike and first.falls == second.falls


def _names(market: Market) -> tuple[str, str, str]:
    labels = "" if is_yes_no(market) else " ".join(market.labels)
    return market.question, market.title, labels


@lru_cache(maxsize=4096)
def _shape(question: str, title: str, labels: str) -> _Shape:
    """A question without its figures, its dates and the names that set it apart in its event."""
    varied = {*values(title), *values(labels), *_GLUE}
    words = frozenset(word for word in values(question) if isinstance(word, str) and word not in varied)
    span = _SPAN.search(question.lower())
    return _Shape(words, bool(_FALLS.search(f"{question} {title}")), (span and span.lastgroup) or "")


def _in_order(market: Market) -> tuple[int, str]:
    return len(market.id), market.id
