"""Relations as a person reads and chooses them, and the cards of what the investigator suggests."""

from collections.abc import Sequence

from django.http import HttpRequest
from django.utils.translation import gettext as _

from agents.desk.errors import Refused
from agents.desk.investigator import critiques, vouching
from agents.desk.reviewing.reviews import BULKY
from agents.markets.market import Outcome, Side
from agents.models import Critique, StoredMarket
from agents.panel.state import Verdict
from agents.relations.relation import Kind, Relation
from dashboard import wording
from dashboard.regions import Context

REVERSED = "implied_by"
LONGEST_REASON = 1_000


def readings(count: int) -> dict[str, str]:
    """Every way to tie that many outcomes, which are called A, B and so on."""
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


def posted_relation(request: HttpRequest, outcomes: tuple[Outcome, ...]) -> Relation:
    reading, reason = (
        request.POST.get("reading", ""),
        request.POST.get("reason", "").replace("\0", "").strip(),
    )
    if reading not in readings(len(outcomes)):
        raise Refused(_("Choose how the outcomes are tied."))
    if not 0 < len(reason) <= LONGEST_REASON:
        raise Refused(_("Say in a sentence or two why it holds, so that others can check it."))
    if reading == REVERSED:
        return Relation(Kind.IMPLIES, outcomes[::-1], reason=reason)
    return Relation(Kind(reading), outcomes, reason=reason)


def yes_to_each(markets: Sequence[StoredMarket]) -> tuple[Outcome, ...]:
    return tuple(Outcome(row.venue_id, Side.YES) for row in markets)


def comparison(markets: Sequence[StoredMarket], outcomes: Sequence[Outcome]) -> Context:
    """What it takes to judge a tie between these outcomes."""
    return {
        "outcomes": [
            (chr(ord("A") + index) if index < 26 else index + 1, row, row.market.label(outcome.side))
            for index, (row, outcome) in enumerate(zip(markets, outcomes, strict=True))
        ],
        "wordings": wording.compare([row.market for row in markets]),
        "readings": readings(len(markets)),
        "seen": vouching.wording(markets),
    }


def card(critique: Critique) -> Context:
    markets = critiques.markets_of(critique)
    shared: Context = {"critique": critique, "run": critique.step.investigation, "markets": markets}
    if (row := critique.relation) is None:
        return shared
    claim = readings(len(markets))[row.kind]
    # The panel compares fine print and not logic, so its "sound" would read as a blessing that it is not.
    doubts = row.reviews.exclude(verdict__in=["", Verdict.SOUND]).defer(*BULKY)
    return shared | comparison(markets, row.relation.outcomes) | {"claim": claim, "reviews": doubts}
