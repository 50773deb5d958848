"""Markets worded as the venue might word them, and a short way to state what was found."""

from datetime import UTC, datetime

from agents.markets.market import Event
from agents.relations.discovery import discover
from tests.factories import market

KICK_OFF = datetime(2026, 3, 14, 15, tzinfo=UTC)
HOME, AWAY = "Alder Town", "Birch IF"
NINETY = "Only the first 90 minutes and stoppage time count."


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def found_among(*markets):
    """Each relation that a reader finds, as "kind a b", with ":no" only on a NO side."""
    return {stated(relation) for relation in discover(markets) if relation.reader}


def stated(relation):
    outcomes = [str(outcome).removesuffix(":yes") for outcome in relation.outcomes]
    return " ".join([relation.kind, *(outcomes if relation.kind == "implies" else sorted(outcomes))])


def yes_if(id, question, condition, more="", **fields):
    rules = f'This market will resolve to "Yes" if {condition}. Otherwise, it will resolve to "No".\n\n{more}'
    return market(id, question, rules=rules, **fields)


def bracket(id, title, rules, question="Will the figure be {} on March 20?", **fields):
    fields = {"event": "brackets", "neg_risk_group": "brackets"} | fields
    return market(id, question.format(title), title=title, rules=rules, **fields)


def on_game(id, kind, question, condition, cancelled, labels=("Yes", "No"), time=NINETY, **fields):
    name = f"{HOME} vs. {AWAY}"
    if kind == "moneyline":
        defaults = {"event": Event("main", "alder-birch", name)}
        defaults["neg_risk_group"] = "result" if labels[0] == "Yes" else ""
    else:
        defaults = {"event": Event("more", "alder-birch-more-markets", f"{name} - More Markets")}
    rules = (
        f'This market will resolve to "{labels[0]}" if {condition}. {time} '
        f"If the game is canceled, it will resolve {cancelled}."
    )
    fields = defaults | {"game_starts_at": KICK_OFF} | fields
    return market(id, question, rules=rules, labels=labels, sports_type=kind, **fields)


def win(id, team, **fields):
    return on_game(id, "moneyline", f"Will {team} win?", f"{team} wins", 'to "No"', **fields)


def draw(id, cancelled='to "Yes"'):
    return on_game(id, "moneyline", "Will it be a draw?", "the game ends in a draw", cancelled)


def spread(id, team, goals, **fields):
    labels = (team, AWAY if team == HOME else HOME)
    condition = f"{team} win the game by {goals} or more goals"
    return on_game(id, "spreads", f"Spread: {team} (-{goals - 0.5})", condition, "50-50", labels, **fields)


def total(id, goals, **fields):
    condition = f"{HOME} and {AWAY} combine to score {goals} or more goals"
    return on_game(id, "totals", f"O/U {goals - 0.5}", condition, "50-50", ("Over", "Under"), **fields)


def both_score(id):
    return on_game(id, "both_teams_to_score", "Both teams to score?", "both teams score", "50-50")
