"""Says in words why a relation among a game's markets holds."""

from collections.abc import Sequence

from agents.relations.clauses import Clause
from agents.relations.games.picks import Call, Condition, Scoring
from agents.relations.relation import Kind

_STATEMENTS = {
    Call.WINNER: "{team} wins",
    Call.LEAD: "{team} wins by {count} or more{unit}",
    Call.DRAW: "the score is level",
    Call.TOTAL: "the total is {count} or more{unit}",
    Call.TEAM_TOTAL: "{team} scores {count} or more{unit}",
    Call.TEAM_EXACTLY: "{team} scores exactly {count}{unit}",
    Call.BOTH_SCORE: "both teams score",
    Call.EXACT_SCORE: "it ends {team} {count}-{against} {rival}",
    Call.GAMES: "{count} or more games are played",
    Call.KNOCKOUT: "it ends by knockout",
    Call.TEAM_KNOCKOUT: "{team} wins by knockout",
    Call.SUBMISSION: "it ends by submission",
    Call.DISTANCE: "it goes the distance",
    Call.ROUNDS: "it lasts beyond the middle of round {count}",
}
_TEAMS = ("{0}", "{1}")
_UNITS = {Scoring.MAPS: " maps", Scoring.SETS: " sets"}
_PERIODS = {Scoring.MAPS: "map", Scoring.SETS: "set"}


def explain(kind: Kind, literals: Clause, conditions: Sequence[Condition], scoring: Scoring) -> str:
    """The reason, with {0} and {1} in place of the teams' names."""
    said = [_statement(conditions[literal >> 1], scoring) for literal in literals]
    match kind:
        case Kind.IMPLIES:
            logic = f"if {said[0]}, then {said[1]}"
        case Kind.EQUIVALENT:
            logic = f"if {said[0]}, then {said[1]}, and the reverse holds too"
        case Kind.AT_MOST_ONE:
            logic = f"it cannot be both that {said[0]} and that {said[1]}"
        case _:
            given = [text for text, literal in zip(said, literals, strict=True) if literal & 1]
            then = " or ".join(text for text, literal in zip(said, literals, strict=True) if not literal & 1)
            if not then:
                logic = f"it cannot be that {' and '.join(given)}"
            else:
                logic = f"if {' and '.join(given)}, then {then}" if given else f"either {then}"
    return f"They settle on the same {'fight' if scoring is Scoring.FIGHT else 'score'}: {logic}."


def _statement(condition: Condition, scoring: Scoring) -> str:
    call, period, team, count, against = condition
    text = _STATEMENTS[Call.WINNER if call is Call.LEAD and count == 1 else call].format(
        team=_TEAMS[team], rival=_TEAMS[1 - team], count=count, against=against, unit=_UNITS.get(scoring, "")
    )
    if not period:
        return text
    if scoring in _PERIODS:
        return f"{text}{'' if call is Call.WINNER else ' in'} {_PERIODS[scoring]} {period}"
    return f"{text} in the {'first' if period == 1 else 'second'} half"
