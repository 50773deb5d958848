"""What waits for a person, and what became of the last few trades."""

from django.db.models import Case, Count, Max, When
from django.urls import path

from agents.access import permissions
from agents.models import Trade, TradeStatus
from agents.platform import clock
from agents.research.cards import cards_of
from dashboard.page import Page
from dashboard.pages import critiques
from dashboard.regions import Context, Region
from dashboard.view_state import FOR_A_PERSON, ViewState

MOST_CARDS = 20
MOST_LISTED = 8


def queue(view: ViewState) -> Context:
    # Oldest first, so that a new card never pushes the others down.
    urgent_first = Case(When(status=TradeStatus.NEEDS_ATTENTION, then=0), default=1)
    trades = view.agent.trades.filter(status__in=FOR_A_PERSON).order_by(urgent_first, "pk")
    cards = cards_of(trades[:MOST_CARDS])
    return {"cards": cards, "more": max(trades.count() - MOST_CARDS, 0) if len(cards) == MOST_CARDS else 0}


def elsewhere(view: ViewState) -> Context:
    others = permissions.visible_agents(view.user).exclude(pk=view.agent.pk)
    waiting = Trade.objects.filter(agent__in=others, status__in=FOR_A_PERSON).order_by("agent")
    return {"elsewhere": waiting.values_list("agent", "agent__name").annotate(Count("pk"))[:MOST_LISTED]}


def recent(view: ViewState) -> Context:
    trades = view.agent.trades.exclude(status__in=FOR_A_PERSON)
    return {"trades": trades.order_by("-pk")[:MOST_LISTED]}


def restrictions(view: ViewState) -> Context:
    """The agent's positions with a warning, its paused markets, and the rules that people's trades caused."""
    paused = (
        view.agent.pauses.in_force(clock.now()).values("reason", "ends_at").annotate(markets=Count("market"))
    )
    caused = view.agent.rules.exclude(caused_by=None).values("caused_by", "caused_by__title", "decision")
    return {
        "warned": view.agent.positions.open()
        .exclude(warning="")
        .only("agent", "title", "warning")[:MOST_LISTED],
        "paused": paused.annotate(last=Max("pk"), question=Max("market__question")).order_by("-last")[
            :MOST_LISTED
        ],
        "caused": caused.annotate(markets=Count("pk")).order_by("-caused_by")[:MOST_LISTED],
    }


inbox = Page(
    "inbox/page.html",
    (
        Region(
            "queue",
            "inbox/queue.html",
            queue,
            ("trade", "agent", "opportunity", "review.finished"),
            goes_first=True,
        ),
        Region("elsewhere", "inbox/elsewhere.html", elsewhere, ("trade", "agent"), all_agents=True),
        critiques.REGION,
        Region("recent", "inbox/recent.html", recent, ("trade",)),
        Region("restrictions", "inbox/restrictions.html", restrictions, ("trade", "rule", "position")),
    ),
)

urlpatterns = [path("", inbox, name="inbox")]
