"""Every way in which a group's markets can settle, without listing the ways one by one.

A world is one allowed settlement of all the markets. Two fields of 128 nominees and the election that
follows have tens of thousands, and a golf tournament has more than could ever be listed. But once a
few markets are decided the rest fall into independent parts, and the same parts keep coming back. So
the worlds are kept as a small graph of choices, over which the worst case takes one pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agents.arbitrage.logic import Shape, bits

# Bounds the time and memory spent on one group, in markets visited. Counted, not timed, so that the
# same group gets the same answer on every machine.
MOST_STEPS = 300_000
DEEPEST_NESTING = 150
# The masks of this many markets can take 400 MB.
MOST_MARKETS = 20_000


class OutOfSteps(Exception):
    pass


class Option(NamedTuple):
    """The markets that settle YES if this option is taken, and the choices that are then still open."""

    yes: tuple[int, ...]
    then: tuple[int, ...]


@dataclass(frozen=True)
class Worlds:
    """A world takes one option of the last choice, and one of every choice that this leads to.

    Options lead only to earlier choices. A market that no taken option names settles NO.
    """

    choices: tuple[tuple[Option, ...], ...]


class Mapper:
    """Sets of literals are bit masks here, and a set of markets is the mask of their YES literals."""

    def __init__(self, shape: Shape, most_options: int = 0, most_steps: int | None = None) -> None:
        if shape.size > MOST_MARKETS:
            raise OutOfSteps
        self.options_left, self.most_steps = most_options, most_steps or MOST_STEPS
        self.markets = ((1 << 2 * shape.size) - 1) // 3
        self.clauses: list[int] = []
        self.forces = [0] * (2 * shape.size)
        for most, least, literals in shape.constraints:
            mask = sum(1 << literal for literal in set(literals))
            if least:
                self.clauses.append(mask)
            if most:
                opposites = self._opposites(mask)
                repeated = mask.bit_count() < len(literals)
                for literal in literals:
                    self.forces[literal] |= opposites if repeated else opposites ^ 1 << (literal ^ 1)
        self.neighbours = [
            self._markets(self.forces[i] | self.forces[i ^ 1]) for i in range(len(self.forces))
        ]
        self.choices: list[tuple[Option, ...]] = []
        self.known: dict[tuple[int, tuple[int, ...]], int | None] = {}
        self.steps = self.depth = 0
        self._close()

    def worlds(self) -> Worlds:
        """The last choice of an impossible shape has no options."""
        settled = self._assume(0, self.markets, self.clauses)
        option = settled and self._option(settled[0], (), self._parts(*settled[1:]))
        if option and not option.yes and option.then == (len(self.choices) - 1,):
            return Worlds(tuple(self.choices))
        return Worlds((*self.choices, (option,) if option else ()))

    def possible(self) -> bool:
        """Whether there is any world at all, which takes far less work than mapping them."""
        return self._any_world(0) is not None

    def ruled_out(self) -> list[int]:
        """The literals that are true in no world. Each world that is found clears half of them at once."""
        ruled_out, seen = [], 0
        for literal, forced in enumerate(self.forces):
            if not seen >> literal & 1:
                self.steps = 0
                if (world := self._any_world(forced)) is None:
                    ruled_out.append(literal)
                else:
                    seen |= world
        return ruled_out

    def _any_world(self, given: int) -> int | None:
        """The true literals of one world in which the given ones are true, or None."""
        guesses: list[tuple[int, int, int, Sequence[int]]] = [(0, given, self.markets, self.clauses)]
        while guesses:
            decided, guess, free, clauses = guesses.pop()
            if settled := self._assume(guess, free, clauses):
                true, free, clauses = settled
                if not free:
                    return decided | true
                literal = (min(clauses, key=int.bit_count) if clauses else free).bit_length() - 1
                guesses += [
                    (decided | true, self.forces[each], free, clauses) for each in (literal ^ 1, literal)
                ]
        return None

    def _markets(self, literals: int) -> int:
        return (literals | literals >> 1) & self.markets

    def _opposites(self, literals: int) -> int:
        return (literals & self.markets) << 1 | literals >> 1 & self.markets

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.most_steps or self.depth > DEEPEST_NESTING or self.options_left < 0:
            raise OutOfSteps

    def _close(self) -> None:
        """Widens what each literal forces to itself and everything that follows from that."""
        forces = self.forces
        forcing = sum(1 << literal for literal, forced in enumerate(forces) if forced)
        closed = 0
        for literal in self._consequences_first(forcing):
            reached, followed = forces[literal] | 1 << literal, 1 << literal
            while waiting := reached & forcing & ~followed:
                known = waiting & closed
                other = (known or waiting).bit_length() - 1
                reached |= forces[other]
                followed |= forces[other] if known else 1 << other
                self.steps += 1
            forces[literal] = reached
            closed |= 1 << literal
            self._spend(1)

    def _consequences_first(self, forcing: int) -> list[int]:
        """The literals, each after those that it forces unless they loop. A chain then closes in one pass."""
        order = [literal for literal, forced in enumerate(self.forces) if not forced]
        path: list[int] = []
        while forcing or path:
            if ahead := self.forces[path[-1]] & forcing if path else forcing:
                path.append(ahead.bit_length() - 1)
                forcing ^= 1 << path[-1]
            else:
                order.append(path.pop())
        return order

    def _assume(self, true: int, free: int, clauses: Sequence[int]) -> tuple[int, int, list[int]] | None:
        """All that is then true, the markets still free and the clauses still open. None if impossible."""
        scope = free * 3
        while True:
            true &= scope
            if true & true >> 1 & self.markets:
                return None
            free &= ~self._markets(true)
            undecided, before = free * 3, true
            self._spend(1 + len(clauses))
            clauses = [clause & undecided for clause in clauses if not clause & true]
            for clause in clauses:
                if not clause:
                    return None
                if clause.bit_count() == 1:
                    true |= self.forces[clause.bit_length() - 1]
            if true == before:
                return true, free, clauses

    def _parts(self, free: int, clauses: Sequence[int]) -> list[tuple[int, tuple[int, ...]]]:
        """The free markets and their clauses, split where nothing links them. The largest part is last."""
        parts = []
        spans = [self._markets(clause) for clause in clauses]
        while free:
            part = waiting = free & -free
            while waiting and part != free:
                market = waiting & -waiting
                reached = self.neighbours[market.bit_length() - 1]
                for span in spans:
                    if span & market:
                        reached |= span
                waiting = waiting ^ market | reached & free & ~part
                part |= waiting
                self.steps += 1 + len(spans) // 4
            free ^= part
            parts.append((part, tuple(clause for clause in clauses if clause & part * 3)))
            self._spend(1)
        return sorted(parts, key=lambda part: part[0].bit_count())

    def _option(
        self, true: int, then: tuple[int, ...], parts: list[tuple[int, tuple[int, ...]]]
    ) -> Option | None:
        choices = self._choices(parts)
        if choices is None:
            return None
        yes = tuple([literal >> 1 for literal in bits(true & self.markets)])
        self.options_left -= 1
        self._spend(len(yes) + len(then))
        return Option(yes, then + choices)

    def _choices(self, parts: list[tuple[int, tuple[int, ...]]]) -> tuple[int, ...] | None:
        numbers = []
        for part in parts:
            if part not in self.known:
                self.depth += 1
                options = self._options(*part)
                self.depth -= 1
                self.known[part] = len(self.choices) if options else None
                self.choices += [options] if options else []
            if (number := self.known[part]) is None:
                return None
            numbers.append(number)
        return tuple(numbers)

    def _options(self, free: int, clauses: Sequence[int]) -> tuple[Option, ...]:
        """Either the most telling literal is true; or it is false and the next is true; and so on."""
        options, scope = [], free * 3
        true, then = 0, tuple[int, ...]()
        self._spend(scope.bit_count())
        for literal in sorted(bits(scope), key=lambda literal: -(self.forces[literal] & scope).bit_count()):
            if not free >> (literal & ~1) & 1:
                continue
            taken = self._assume(self.forces[literal], free, clauses)
            if taken and (option := self._option(true | taken[0], then, self._parts(*taken[1:]))):
                options.append(option)
            refused = self._assume(self.forces[literal ^ 1], free, clauses)
            if refused is None:
                break
            true |= refused[0]
            parts = self._parts(*refused[1:])
            if not parts or parts[-1] in self.known:
                return (*options, last) if (last := self._option(true, then, parts)) else tuple(options)
            free, clauses = parts.pop()
            if (split_off := self._choices(parts)) is None:
                break
            then += split_off
        return tuple(options)
