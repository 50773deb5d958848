"""Relations as a person reads and chooses them, and the cards of what the investigator suggests."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from agents.markets.market import Market, Outcome, Side
from agents.models import Critique
from agents.panel.state import Verdict
from agents.relations.relation import Kind
from agents.research.investigator import critiques
from agents.research.panel_verdict import verdict_on
from agents.risk.reviews import BULKY
from dashboard import wording
from dashboard.regions import Context

REVERSED = "implied_by"


def readings(count: int) -> dict[str, str]:
    """Every way to relate that many outcomes, which are called A, B and so on."""
    pairs = {
        Kind.IMPLIES.value: _("If A happens, B must"),
        REVERSED: _("If B happens, A must"),
        Kind.EQUIVALENT.value: _("A and B always go together"),
    }
    sets = {
        Kind.AT_MOST_ONE.value: _("At most one of these happens"),
        Kind.AT_LEAST_ONE.value: _("At least one of these happens"),
        Kind.EXACTLY_ONE.value: _("Exactly one of these happens"),
    }
    return pairs | sets if count == 2 else sets


def comparison(outcomes: Sequence[Outcome], markets: Mapping[str, Market]) -> Context:
    """Template context that shows these outcomes side by side, to review or state a relation."""
    named = [markets[outcome.market] for outcome in outcomes]
    return {
        "outcomes": [
            {
                "letter": chr(ord("A") + index) if index < 26 else index + 1,
                "question": market.question,
                "label": market.label(outcome.side),
                "value": str(outcome),
                "choices": {str(Outcome(market.id, side)): market.label(side) for side in Side},
            }
            for index, (market, outcome) in enumerate(zip(named, outcomes, strict=True))
        ],
        "wordings": wording.compare(named),
        "readings": readings(len(outcomes)),
    }


def card(critique: Critique) -> Context:
    shared: Context = {"critique": critique, "run": critique.step.investigation}
    if (row := critique.relation) is None:
        return shared | {"markets": critiques.markets_of(critique)}
    claim = readings(len(row.outcomes))[row.kind]
    # The panel compares fine print and not logic, so its "sound" would read as a blessing that it is not.
    panel = verdict_on(row.relation.markets, row.reviews.exclude(verdict="").defer(*BULKY))
    doubts = panel if panel and panel.verdict in (Verdict.UNSOUND, Verdict.UNDECIDED) else None
    return shared | comparison(row.relation.outcomes, row.markets_by_id()) | {"claim": claim, "panel": doubts}
