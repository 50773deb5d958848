"""The relations among the picks on one game."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import combinations
from operator import and_

from agents.relations.claims import Bet, relation_among
from agents.relations.clauses import Clause, clauses_for
from agents.relations.games.picks import WHOLE_GAME, Call, Condition, Pick, Scoring
from agents.relations.games.reasons import explain
from agents.relations.games.scores import LONGEST_SERIES, scores_for
from agents.relations.relation import Kind, Relation

# A game keeps at most this many relations of three or more markets for each of its markets, the shortest.
LONG_RELATIONS_A_MARKET = 3

# A condition, and the number of its market's neg-risk group, or 0.
Entry = tuple[Condition, int]


def relate(picks: Sequence[Pick]) -> Iterator[Relation]:
    """Relates the picks that count the same play in the same way. Markets that differ there stay apart."""
    ordered = sorted(picks, key=lambda pick: pick.condition)
    scorings = sorted({pick.scoring for pick in picks if pick.scoring}) or [Scoring.POINTS]
    terms = sorted({pick.play_counted for pick in picks} - {None}, key=lambda terms: sorted(terms or ()))
    for scoring in scorings:
        for counted in terms or [None]:
            alike = [pick for pick in ordered if pick.play_counted in (counted, None)]
            yield from _relate([pick for pick in alike if pick.scoring in (scoring, None)], scoring)


def _relate(picks: Sequence[Pick], scoring: Scoring) -> Iterator[Relation]:
    if len(picks) < 2:
        return
    groups = {"": 0}
    entries = tuple(
        (pick.condition, groups.setdefault(pick.bet.neg_risk_group, len(groups))) for pick in picks
    )
    stated = {pick.best_of for pick in picks if pick.scoring}
    first, second = picks[0].subject.names
    sides = [bet for pick in picks for bet in (pick.bet, pick.bet.opposite)]
    stages = [0 if pick.pays_on_retirement else _settled_after(pick.condition) for pick in picks]
    for kind, literals, reason in _logic(scoring, stated.pop() if len(stated) == 1 else 0, entries):
        bets = [sides[literal] for literal in literals]
        if min(stages) != max(stages) or not stages[0]:
            bets = _if_abandoned(bets, [stages[literal >> 1] for literal in literals])
        relation = relation_among(kind, bets, reason.format(first, second))
        # Unless the rules name a winner for a cancellation, every market of a neg-risk event may lose.
        is_whole_event = kind is Kind.EXACTLY_ONE and len(bets) > 2
        if not is_whole_event or (relation.if_cancelled and not relation.cancellation_differs):
            yield relation


def _if_abandoned(bets: Sequence[Bet], stages: Sequence[int]) -> list[Bet]:
    """The bets, if play stops for good before the last of these stages is over.

    The payout is unknown for one that may have been settled by then, or at stage 0, by a retirement.
    """
    last = max(*stages, 1)
    return [
        bet if stage == last else replace(bet, if_cancelled=None)
        for bet, stage in zip(bets, stages, strict=True)
    ]


def _settled_after(condition: Condition) -> int:
    # A fight that is ruled a no contest voids its other markets, but not its rounds.
    return 1 if condition.call is Call.ROUNDS else condition.period or LONGEST_SERIES + 1


@lru_cache(maxsize=1024)
def _logic(scoring: Scoring, best_of: int, entries: tuple[Entry, ...]) -> list[tuple[Kind, Clause, str]]:
    """Each relation's kind, literals and reason. Most games list the same lines, and so share this work."""
    clauses = _clauses(scoring, best_of, dict(enumerate(entries)))
    pairs: set[Clause] = {clause for clause in clauses if len(clause) == 2}
    most = len(pairs) + LONG_RELATIONS_A_MARKET * len(entries)
    stated = (_as_relation(clause, pairs, entries) for clause in sorted(clauses, key=len)[:most])
    conditions = [condition for condition, _ in entries]
    return [
        (kind, clause, explain(kind, clause, conditions, scoring)) for kind, clause in dict.fromkeys(stated)
    ]


def _clauses(scoring: Scoring, best_of: int, entries: dict[int, Entry]) -> list[Clause]:
    """The clauses among some of a game's entries, each of which is given with its market's number."""
    scores = scores_for(scoring, best_of, [condition for condition, _ in entries.values()])
    if scores is None:
        return [clause for part in _by_period(entries) for clause in _clauses(scoring, best_of, part)]
    sides = {number: scores.possible(condition) for number, (condition, _) in entries.items()}
    # A market that can go only one way shows that the game is not of the kind that it seemed.
    numbers = [number for number, (yes, no) in sides.items() if yes & ~no and no & ~yes]
    if best_of and len(numbers) < len(entries):
        return _clauses(scoring, 0, entries)
    if len(numbers) < 2:
        return []
    possible = [results for number in numbers for results in sides[number]]
    events = _neg_risk_events([entries[number][1] for number in numbers])
    # The venue's own relation covers these.
    rivals = [
        (one ^ 1, other ^ 1)
        for event in events
        for one, other in combinations(event, 2)
        if not possible[one] & possible[other]
    ]
    complete = [event for event in events if not reduce(and_, (possible[yes ^ 1] for yes in event))]
    ladders = [entries[number][0][:3] for number in numbers]
    return [
        tuple(2 * numbers[literal >> 1] + (literal & 1) for literal in clause)
        for clause in complete + clauses_for(possible, ladders, rivals + complete)
    ]


def _neg_risk_events(groups: Sequence[int]) -> list[Clause]:
    """The YES literals of each neg-risk group."""
    return [
        tuple(2 * market for market, its in enumerate(groups) if its == group)
        for group in sorted(set(groups) - {0})
    ]


def _by_period(entries: dict[int, Entry]) -> Iterator[dict[int, Entry]]:
    for period in (WHOLE_GAME, 1, 2):
        if part := {number: entry for number, entry in entries.items() if entry[0].period == period}:
            yield part


def _as_relation(clause: Clause, pairs: set[Clause], entries: Sequence[Entry]) -> tuple[Kind, Clause]:
    """The plainest way to state a clause: in YES outcomes where that can be done."""
    yes = tuple(literal for literal in clause if not literal & 1)
    denied = tuple(literal ^ 1 for literal in clause if literal & 1)
    if len(clause) > 2:
        groups = {entries[literal >> 1][1] for literal in clause}
        is_whole_event = not denied and len(groups) == 1 and 0 not in groups
        return Kind.EXACTLY_ONE if is_whole_event else Kind.AT_LEAST_ONE, clause
    both_ways = (clause[0] ^ 1, clause[1] ^ 1) in pairs
    if yes and denied:
        return (Kind.EQUIVALENT, tuple(sorted(denied + yes))) if both_ways else (Kind.IMPLIES, denied + yes)
    return Kind.EXACTLY_ONE if both_ways else Kind.AT_LEAST_ONE if yes else Kind.AT_MOST_ONE, yes + denied
