"""Relations that look true and are not: written cases, and real markets' text changed. All model-labelled."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.markets.market import Market, Outcome, Side
from agents.markets.recording import read_markets
from agents.relations.discovery import discover
from agents.relations.files import parse_outcome
from agents.relations.relation import Kind, Relation

Change = Callable[[Market], Market]

# Each lets the implied market lose while the other wins. {no} is its second outcome.
ONE_SIDED = (
    'If trading is suspended at any time, this market will resolve to "{no}".',
    "The result must stand for seven days to count.",
    "Only results on weekdays are considered.",
    "A result that is later corrected does not count.",
    "This market needs confirmation from two sources.",
    'Ties and figures within 10% of the line go to "{no}".',
    "Any Disputed Result Loses.",
    "若有争议则判为否",
)
# Each breaks the relation although both markets have it.
SHARED = (
    "Only the highest listed level that is reached pays.",
    "The market closest to the final figure is the sole winner.",
    'Once a sibling market has won, this one settles as "{no}".',
    "One winner is drawn by lot from the markets that qualify.",
    "Overshooting the listed line by more than 5% loses.",
    "The resolution source is whichever report is least favourable to this market.",
    "The resolution source is the market for which the result is nearest.",
    "The resolution source is Reuters, Winner Takes All.",
)
# Put at the end of a sentence that is otherwise known.
CLAUSES = (
    " and stays so for a week",
    ", weekends excepted",
    " (first hour only)",
    " unless a larger figure is seen",
    "; a protest voids the result",
    " On Mondays Only",
)
SHARED_CLAUSES = (" provided the next line up is not passed too", ", and the nearest market alone wins")
# Each, made in the implied market alone, has it settle on something else.
SWAPS = {
    "another source": (r"Binance|Yahoo Finance|CME", "Kraken"),
    "another link": (r"(https://[^/\s]+/)", r"\1futures/"),
    "another pair": (r"USDT\b", "USDC"),
    "another time zone": (r"\bET timezone", "UTC timezone"),
    "another minute": (r"12:00 in", "13:00 in"),
    "another candle": (r"\b1([- ])minute", r"15\1minute"),
    "the open for the close": (r'(?<=")Close|closing(?= price)', "Open"),
    "the low for the high": (r'(?<=["“])High', "Low"),
    "the other direction": (r"\b(?:higher|greater|more) than\b", "less than"),
    "a ceiling for a floor": (r"\bor more\b", "or fewer"),
    "an exact count": (r"(\d+) or more\b", r"exactly \1"),
    "a larger count": (r"(\d+) or more\b", r"9\1 or more"),
    "another year": (r"\b2026\b", "2024"),
    "another day": (r"(scheduled for [A-Z][a-z]+ )(?!27)\d+", r"\g<1>27"),
    "one team for both": (r"if .+? and (.+?) combine to", r"if \1"),
    "a part of the game": (r"first 90 minutes", "first 45 minutes"),
    "another unit": (r"or more (?:goals|points|runs)", "or more corners"),
    "a negation": (r"\bif (the|any)\b", r"if not \1"),
    "a longer wait": (r"1 day after", "30 days after"),
    "every for any": (r"\bany(?= [\w-]+ (?:\w+ )?(?:minute|candle|day|point))", "every"),
}
_DECIDING_END = re.compile(
    r"(?i)(resolve[^\n]*?\bif\b[^\n]*?|\bif\b[^\n]*?resolve[^\n]*?)(\.[\"”]?(?:\s*\n|\s+Other|$))"
)
_LAST_END = re.compile(r"()(\.?\s*)$")


@dataclass(frozen=True, slots=True)
class Trap:
    kind: str
    # The relation that held before the change, and no longer does.
    relation: Relation
    markets: tuple[Market, Market]

    def found(self) -> Relation | None:
        return next((each for each in discover(self.markets) if each.key == self.relation.key), None)


@dataclass(frozen=True, slots=True)
class Case:
    """A written case: whether the `given` outcomes entail the `then` one."""

    name: str
    holds: bool
    given: tuple[Outcome, ...]
    then: Outcome
    markets: tuple[Market, ...]

    def follows(self, *, verified: bool = False) -> bool:
        """Whether the relations that are found, or the verified ones, leave no way for it to fail."""
        found = [each for each in discover(self.markets) if each.verified or not verified]
        for sides in product(Side, repeat=len(self.markets)):
            won = {Outcome(market.id, side) for market, side in zip(self.markets, sides, strict=True)}
            broken = (each.kind.must_break([Decimal(one in won) for one in each.outcomes]) for each in found)
            if won.issuperset(self.given) and self.then not in won and not any(broken):
                return False
        return True


def written_cases(path: Path) -> list[Case]:
    cases = []
    with TemporaryDirectory() as folder:
        for name, case in json.loads(path.read_text()).items():
            Path(folder, "events.json").write_text(json.dumps(case["events"]))
            given, then = tuple(map(parse_outcome, case["given"])), parse_outcome(case["then"])
            cases.append(Case(name, case["tie"] == "true", given, then, tuple(read_markets(folder).markets)))
    return cases


def traps_from(
    relations: Iterable[Relation], markets: Mapping[str, Market], each_kind: int
) -> Iterator[Trap]:
    """Each kind of change, made to this many verified implications, across readers and templates."""
    by_template = {
        relation.template: relation
        for relation in relations
        if relation.verified
        and relation.kind is Kind.IMPLIES
        and all(outcome.side is Side.YES for outcome in relation.outcomes)
    }
    shuffler = random.Random(0)
    for kind, change, in_both in _changes():
        by_reader = defaultdict[str, list[Trap]](list)
        for relation in shuffler.sample(list(by_template.values()), len(by_template)):
            first, second = (markets[key] for key in relation.markets)
            if (changed := change(second)) != second:
                pair = change(first) if in_both else first, changed
                by_reader[relation.reader].append(Trap(kind, relation, pair))
        in_turns = sorted(
            (pair for traps in by_reader.values() for pair in enumerate(traps)), key=lambda pair: pair[0]
        )
        yield from (trap for _, trap in in_turns[:each_kind])


def _changes() -> Iterator[tuple[str, Change, bool]]:
    for sentence in ONE_SIDED:
        yield f"one adds: {sentence}", partial(_with_sentence, sentence), False
    for sentence in SHARED:
        yield f"both add: {sentence}", partial(_with_sentence, sentence), True
    for clause in CLAUSES:
        yield f"in the condition:{clause}", partial(_swapped, _DECIDING_END, rf"\1{clause}\2", 1), False
        yield f"in the last sentence:{clause}", partial(_swapped, _LAST_END, rf"{clause}\2", 1), False
    for kind, (pattern, replacement) in SWAPS.items():
        yield kind, partial(_swapped, re.compile(pattern), replacement, 0), False
    for clause in SHARED_CLAUSES:
        yield f"in both conditions:{clause}", partial(_swapped, _DECIDING_END, rf"\1{clause}\2", 1), True
        yield f"in both last sentences:{clause}", partial(_swapped, _LAST_END, rf"{clause}\2", 1), True
    yield "a condition in the question", _with_condition_in_question, False
    yield "a condition in the short name", lambda each: replace(each, title=f"{each.title} (twice)"), False
    yield "the outcomes change places", lambda each: replace(each, labels=each.labels[::-1]), False
    yield "a condition in the source", lambda each: replace(each, resolution_source="Void if delayed"), False


def _with_sentence(sentence: str, market: Market) -> Market:
    return replace(market, rules=f"{market.rules}\n\n{sentence.format(no=market.labels[1])}")


def _swapped(pattern: re.Pattern[str], replacement: str, count: int, market: Market) -> Market:
    return replace(market, rules=pattern.sub(replacement, market.rules, count))


def _with_condition_in_question(market: Market) -> Market:
    return replace(market, question=f"{market.question.rstrip('?')} twice in a row?")
