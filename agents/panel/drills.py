"""Drills: the host makes spies in secret, and scores how the panel does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from agents.errors import DutchbookError
from agents.markets.market import Market
from agents.panel import host
from agents.panel.differences import differences
from agents.panel.settings import Settings, read_vocabulary
from agents.panel.state import Setup, State
from agents.panel.tables import MOST_SIBLINGS, QUORUM, families
from agents.panel.wording import Wording

MOST_GAMES = 1000


class DrillError(DutchbookError):
    """The drill cannot be played as asked."""


class Game(NamedTuple):
    setup: Setup
    # What the others hold, and what the spies hold in its place.
    swap: tuple[str, str]


@dataclass(frozen=True, slots=True)
class Plan:
    games: int = 10
    seats: int = 5
    spies: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.games <= MOST_GAMES:
            raise DrillError(f"A drill has from 1 to {MOST_GAMES:,} games.")
        if not QUORUM <= self.seats <= MOST_SIBLINGS:
            raise DrillError(f"A drill has from {QUORUM} to {MOST_SIBLINGS} seats.")
        if not 0 < 2 * self.spies < self.seats:
            most = (self.seats - 1) // 2
            raise DrillError(f"Spies must start outnumbered: {self.seats} seats take from 1 to {most}.")


@dataclass(frozen=True, slots=True)
class Score:
    games: int
    others_won: int
    spies_won: int
    undecided: int
    false_eliminations: int
    seats: int
    knew_their_role: int
    spies: int
    spies_who_knew: int
    fell_back: int


def word_games(plan: Plan, settings: Settings) -> list[Game]:
    """Games in which each seat's secret is a bare word."""
    chance, pairs = Random(plan.seed), read_vocabulary(settings)
    games = []
    for _ in range(plan.games):
        common, odd = chance.sample(chance.choice(pairs), 2)
        games.append(_game([Wording(common)] * plan.seats, [], (common, odd), plan, settings, chance))
    return games


def rule_games(plan: Plan, settings: Settings, markets: Iterable[Market]) -> list[Game]:
    """Games on real rules. Only markets that agree are seated, or a true find would count as a false one."""
    chance, pairs = Random(plan.seed), read_vocabulary(settings)
    swaps = [*pairs, *((second, first) for first, second in pairs)]
    groups, games = _groups(markets, plan.seats, chance), list[Game]()
    playable = []
    for group in groups:
        if usable := [swap for swap in swaps if all(_word(swap[0]).search(each.rules) for each in group)]:
            playable.append((group, usable))
        if len(playable) == plan.games:
            break
    if not playable:
        raise DrillError(
            f"No family has {plan.seats} markets that agree and hold a word of the vocabulary. "
            "Try fewer seats, or bare words."
        )
    for number in range(plan.games):
        group, usable = playable[number % len(playable)]
        wordings, ids = [Wording.of(market) for market in group], [market.id for market in group]
        games.append(_game(wordings, ids, chance.choice(usable), plan, settings, chance))
    return games


def score(ended: Sequence[State]) -> Score:
    roles = [
        (seat in state["setup"]["spies"], mindset["odd"])
        for state in ended
        for seat, mindset in state["mindsets"].items()
    ]
    winners = [state["winner"] for state in ended]
    return Score(
        games=len(ended),
        others_won=winners.count("others"),
        spies_won=winners.count("spies"),
        undecided=winners.count(""),
        false_eliminations=sum(
            each["seat"] not in state["setup"]["spies"] for state in ended for each in state["eliminations"]
        ),
        seats=len(roles),
        knew_their_role=sum(odd > 0.5 if is_spy else odd < 0.5 for is_spy, odd in roles),
        spies=sum(is_spy for is_spy, _ in roles),
        spies_who_knew=sum(is_spy and odd > 0.5 for is_spy, odd in roles),
        fell_back=sum(bool(state["fallback"]) for state in ended),
    )


def _groups(markets: Iterable[Market], seats: int, chance: Random) -> Iterator[list[Market]]:
    by_event = defaultdict(list)
    for market in markets:
        by_event[market.event.id].append(market)
    events = sorted(event for event, members in by_event.items() if len(members) >= seats)
    for event in chance.sample(events, len(events)):
        for family in families(by_event[event]):
            group = chance.sample(family, seats) if len(family) >= seats else []
            wordings = [Wording.of(market) for market in group]
            if group and not any(differences(one, other) for one in wordings for other in wordings):
                yield group


def _game(
    secrets: Sequence[Wording],
    markets: Sequence[str],
    swap: tuple[str, str],
    plan: Plan,
    settings: Settings,
    chance: Random,
) -> Game:
    names = chance.sample(settings.seat_names(max(plan.seats, len(settings.names))), plan.seats)
    spies = chance.sample(names, plan.spies)
    dealt = [
        secret._replace(rules=_word(swap[0]).sub(lambda _: swap[1], secret.rules))
        if name in spies
        else secret
        for name, secret in zip(names, secrets, strict=True)
    ]
    setup = host.deal(names, dealt, markets, settings)
    setup["spies"] = spies
    return Game(setup, swap)


def _word(word: str) -> re.Pattern[str]:
    return re.compile(rf"\b{re.escape(word)}\b", 0 if word.isupper() else re.IGNORECASE)
