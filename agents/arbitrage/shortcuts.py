"""Two ways to find the screen's mix of worlds in microseconds, without a linear program.

Each takes a floor for every literal. It answers True if some mix gives every literal at least its floor,
False if none does, and None if it cannot tell.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from operator import add
from typing import Any

from agents.arbitrage.logic import Shape
from agents.arbitrage.mapper import Worlds
from agents.arbitrage.worlds import compact_worlds

Shortcut = Callable[[Sequence[float]], bool | None]
# A constraint as a branch of a tree: its bounds, the literal that it hangs from, and its other literals.
Branch = tuple[bool, bool, int, tuple[int, ...]]

# An edge this small is float noise: ten million shares of it would not make a cent.
NOISE = 1e-10
# Past these, dealing takes longer than the program that it would save.
MOST_WORLDS_DEALT = 400
MOST_MARKETS_DEALT = 40


def shortcut_for(shape: Shape) -> Shortcut | None:
    branches = _as_tree(shape)
    if branches is not None:
        return partial(_climb, branches)
    worlds = compact_worlds(shape) if shape.size <= MOST_MARKETS_DEALT else None
    listed = _listed(worlds) if worlds else None
    return partial(_deal, _hands(shape.size, listed), 2 ** len(listed) - 1) if listed else None


def _climb(branches: Sequence[Branch], given: Sequence[float]) -> bool:
    """Test a loop-free shape by passing bounds up its tree.

    Where constraints form no loop, mixes that agree on shared markets join up, so bounds decide.
    """
    floors = list(given)
    for most, least, stem, leaves in branches:
        if most:
            taken = 0.0
            for leaf in leaves:
                taken += floors[leaf]
            if taken > floors[stem ^ 1]:
                floors[stem ^ 1] = taken
        if least:
            left = 1.0
            for leaf in leaves:
                left -= 1 - floors[leaf ^ 1]
            if left > floors[stem]:
                floors[stem] = left
    return max(map(add, floors[::2], floors[1::2]), default=0) <= 1 + NOISE


def _as_tree(shape: Shape) -> list[Branch] | None:
    """The constraints, each before the one that it hangs from. None where they form a loop."""
    constraints = list(dict.fromkeys(shape.constraints))
    if sum(len(literals) - 1 for _, _, literals in constraints) >= shape.size:
        return None
    # For each market, the constraints that name it and are not yet branches.
    unplaced: defaultdict[int, set[int]] = defaultdict(set)
    for number, (_, _, literals) in enumerate(constraints):
        for literal in literals:
            unplaced[literal >> 1].add(number)
    branches: dict[int, Branch] = {}
    waiting = deque(range(len(constraints)))
    while waiting:
        most, least, literals = constraints[number := waiting.popleft()]
        shared = list(islice((literal for literal in literals if len(unplaced[literal >> 1]) > 1), 2))
        if number not in branches and len(shared) < 2:
            stem = (shared or literals)[0]
            branches[number] = (most, least, stem, tuple(leaf for leaf in literals if leaf != stem))
            (others := unplaced[stem >> 1]).discard(number)
            waiting += others if len(others) == 1 else ()
    return list(branches.values()) if len(branches) == len(constraints) else None


def _deal(hands: Sequence[tuple[int, int]], everything: int, floors: Sequence[float]) -> bool | None:
    """Cuts certainty into pieces, each free to be any of some worlds, and narrows them literal by literal."""
    # Each is a mask of worlds and its mass.
    pieces: list[list[Any]] = [[everything, 1.0]]
    for literal, wins in hands:
        lacking = floors[literal] - NOISE
        if lacking <= 0:
            continue
        undecided = []
        for piece in pieces:
            if common := piece[0] & wins:
                if common != piece[0]:
                    undecided.append(piece)
                elif (lacking := lacking - piece[1]) <= 0:
                    break
        while lacking > 0:
            if not undecided:
                return None
            piece = undecided.pop()
            if piece[1] > lacking:
                pieces.append([piece[0] & wins, lacking])
                piece[1] -= lacking
                break
            piece[0] &= wins
            lacking -= piece[1]
    return True


def _hands(size: int, listed: Sequence[int]) -> list[tuple[int, int]]:
    """Each literal with a mask of the worlds that it wins in, the hardest to please first."""
    hands = []
    for market in range(size):
        wins = sum([1 << number for number, world in enumerate(listed) if world >> market & 1])
        hands += [(2 * market, wins), (2 * market + 1, wins ^ 2 ** len(listed) - 1)]
    return sorted(hands, key=lambda hand: hand[1].bit_count())


def _listed(worlds: Worlds) -> list[int] | None:
    """Every world, as a mask of its YES markets. None where there are too many."""
    ways: list[list[int]] = []
    for options in worlds.choices:
        found: list[int] = []
        for yes, then in options:
            masks = [sum([1 << market for market in yes])]
            for choice in then:
                if len(found) + len(masks) * len(ways[choice]) > MOST_WORLDS_DEALT:
                    return None
                masks = [mask | other for mask in masks for other in ways[choice]]
            found += masks
        ways.append(found)
    return ways[-1]
