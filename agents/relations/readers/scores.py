"""The arithmetic of a final score, which ties the picks on one game together."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from agents.relations.cancellation import HALF
from agents.relations.claims import Bet, Claim, implication, ladder, tie
from agents.relations.ranges import Range, between, downwards, upwards
from agents.relations.relation import Kind, Relation


@dataclass(frozen=True, slots=True)
class Game:
    fixture: Hashable
    teams: tuple[str, str]
    playing_time: frozenset[str]
    # The teams as the market writes them.
    names: tuple[str, str] = field(compare=False)


class Call(Enum):
    # The team leads by `count` or more. Anything else, a tie included, loses.
    WIN = auto()
    # The team wins. A tie, if there can be one, is shared.
    TWO_WAY_WIN = auto()
    DRAW = auto()
    # Both teams together score `count` or more.
    TOTAL = auto()
    BOTH_SCORE = auto()


@dataclass(frozen=True, slots=True)
class Pick:
    bet: Bet
    subject: Game
    call: Call
    team: str
    count: int


def relate(picks: Sequence[Pick]) -> Iterator[Relation]:
    by_call = {call: [pick for pick in picks if pick.call is call] for call in Call}
    wins, draws = by_call[Call.WIN], by_call[Call.DRAW]
    totals = sorted(by_call[Call.TOTAL], key=lambda pick: pick.count)
    margins = [_margin(pick) for pick in (*wins, *by_call[Call.TWO_WAY_WIN], *draws)]
    yield from ladder([side for claim in margins for side in claim.with_opposite()], _explain_margin)
    yield from ladder([_total(pick) for pick in totals], _explain_total)
    yield from _three_ways(wins, draws)
    yield from _leads_need_goals(wins, totals)
    for both in by_call[Call.BOTH_SCORE]:
        yield from _when_both_score(both, wins, totals)
        yield from _when_one_fails_to_score(both, wins, draws, totals)


def _margin(pick: Pick) -> Claim:
    """The pick as a range of the first team's lead. Edges lie on halves, which no score can."""
    if pick.call is Call.DRAW:
        return Claim(pick.bet, pick.subject, between(0, 0), between(0, 0))
    towards, sign = (upwards, 1) if pick.team == pick.subject.teams[0] else (downwards, -1)
    surely = towards(sign * (pick.count - HALF))
    possibly = towards(-sign * HALF) if pick.call is Call.TWO_WAY_WIN else surely
    return Claim(pick.bet, pick.subject, possibly, surely)


def _total(pick: Pick) -> Claim:
    return Claim(pick.bet, pick.subject, upwards(pick.count), upwards(pick.count))


def _three_ways(wins: Sequence[Pick], draws: Sequence[Pick]) -> Iterator[Relation]:
    for draw in draws:
        group = draw.bet.neg_risk_group
        sides = {pick.team: pick.bet for pick in wins if pick.count == 1 and pick.bet.neg_risk_group == group}
        relation = tie(Kind.EXACTLY_ONE, [*sides.values(), draw.bet], "One team wins or the game is drawn.")
        if len(sides) == 2 and relation.if_cancelled and not relation.cancellation_differs:
            yield relation


def _leads_need_goals(wins: Sequence[Pick], totals: Sequence[Pick]) -> Iterator[Relation]:
    for win in wins:
        total = _highest(totals, win.count)
        # A narrower win by the same team may already give this.
        if total and not any(
            other.team == win.team and total.count <= other.count < win.count for other in wins
        ):
            reason = f"A win by {win.count} or more needs a total score of at least {total.count}."
            yield implication(win.bet, total.bet, reason)


def _when_both_score(both: Pick, wins: Sequence[Pick], totals: Sequence[Pick]) -> Iterator[Relation]:
    if total := _highest(totals, 2):
        yield implication(both.bet, total.bet, f"If both teams score, the total is at least {total.count}.")
    for win in wins:
        total = _highest(totals, win.count + 2)
        if total and total.count > max(win.count, 2):
            reason = f"A win by {win.count} or more in which both score needs a total of {total.count}."
            yield tie(Kind.AT_LEAST_ONE, (both.bet.opposite, win.bet.opposite, total.bet), reason)


def _when_one_fails_to_score(
    both: Pick, wins: Sequence[Pick], draws: Sequence[Pick], totals: Sequence[Pick]
) -> Iterator[Relation]:
    for draw in draws if totals else ():
        reason = f"In a draw with a total of {totals[0].count} or more, both teams have scored."
        yield tie(Kind.AT_LEAST_ONE, (draw.bet.opposite, totals[0].bet.opposite, both.bet), reason)
    for total in totals:
        sides = {win.team: win.bet for win in wins if win.count == total.count}
        if len(sides) == 2:
            reason = f"With a total of {total.count} or more, both teams score or one wins by that many."
            yield tie(Kind.AT_LEAST_ONE, (total.bet.opposite, both.bet, *sides.values()), reason)


def _highest(totals: Sequence[Pick], score: int) -> Pick | None:
    """The highest of the ascending totals that this combined score wins."""
    return next((total for total in reversed(totals) if total.count <= score), None)


def _explain_margin(narrow: Claim, wide: Claim) -> str:
    assert isinstance(narrow.subject, Game)
    assert narrow.surely is not None
    assert wide.surely is not None
    teams = narrow.subject.names
    first, second = _result(narrow.surely, teams), _result(wide.surely, teams)
    return f"Both settle on the same final score, and if {first}, then {second}."


def _result(lead: Range, teams: tuple[str, str]) -> str:
    if lead.rises == lead.falls:
        return "the game is drawn"
    edge = lead.low.value if lead.rises else -lead.high.value
    team, other = teams if lead.rises else teams[::-1]
    margin = int(abs(edge) + HALF)
    by = f" by {margin} or more" if margin > 1 else ""
    return f"{team} wins{by}" if edge > 0 else f"{other} does not win{by}"


def _explain_total(narrow: Claim, wide: Claim) -> str:
    return f"Both settle on the same final score, and a total of {narrow.possibly} is {wide.possibly}."
