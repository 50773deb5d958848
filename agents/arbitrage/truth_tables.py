"""Every settlement of a few markets at once, as the bits of one integer. Exact."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from operator import itemgetter

from agents.arbitrage.logic import Constraint

# A table of this many markets takes 32 kB.
MOST_MARKETS = 18
MOST_PAYOUTS = 200


class TruthTable:
    """Bit `n` stands for the settlement in which the markets that settle YES are the ones of `n`."""

    def __init__(self, markets: Iterable[int]) -> None:
        listed = list(markets)
        self.everything, columns = _columns(len(listed))
        self._wins = {}
        for market, (yes, no) in zip(listed, columns, strict=True):
            self._wins[2 * market], self._wins[2 * market + 1] = yes, no

    def allowed_by(self, constraint: Constraint) -> int:
        most, least, literals = constraint
        wins = self._wins
        none, at_most_one = wins[literals[0] ^ 1], self.everything
        for literal in literals[1:]:
            at_most_one = at_most_one & wins[literal ^ 1] | none
            none &= wins[literal ^ 1]
        return (at_most_one if most else self.everything) ^ (none if least else 0)

    def paying_under(self, least: Decimal, held: Iterable[tuple[int, Decimal]]) -> int | None:
        """The settlements in which these literals, with their shares, pay less than `least`.

        None where they can pay too many different amounts.
        """
        largest_first = sorted(held, key=itemgetter(1), reverse=True)
        rest, found = sum([shares for _, shares in largest_first]), 0
        # The settlements that could still go either way, by what they lack of `least` so far.
        undecided = {least: self.everything} if least > 0 else {}
        for literal, shares in largest_first:
            rest -= shares
            before, undecided = undecided, {}
            for lacking, worlds in before.items():
                for left, outcome in ((lacking, literal ^ 1), (lacking - shares, literal)):
                    if left > rest:
                        found |= worlds & self._wins[outcome]
                    elif left > 0:
                        undecided[left] = undecided.get(left, 0) | worlds & self._wins[outcome]
            if len(undecided) > MOST_PAYOUTS:
                return None
        return found


@cache
def _columns(size: int) -> tuple[int, list[tuple[int, int]]]:
    """All settlements, and for each market those in which it is YES and those in which it is NO."""
    if not size:
        return 1, []
    half, columns = _columns(size - 1)
    shift = 1 << size - 1
    doubled = [(yes | yes << shift, no | no << shift) for yes, no in columns]
    return half | half << shift, [*doubled, (half << shift, half)]
