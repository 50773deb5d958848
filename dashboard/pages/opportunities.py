"""The Opportunities page: the list with the agent's verdicts, coverage, and the funnel."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from decimal import ROUND_CEILING, Decimal
from statistics import median_low

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.urls import path
from django.utils.translation import gettext_lazy as _

from agents.models import Opportunity, StoredFeed, Trade, Verdict
from agents.money import CENT
from agents.platform import clock
from agents.portfolio import funnel
from agents.reports.markets import edge_to_show
from dashboard.filters import Filters, choice
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PAGE_SIZE = 20
FUNNEL_DAYS = 7
BANDS = (
    (timedelta(seconds=10), _("Under 10 s")),
    (timedelta(minutes=1), _("10 to 60 s")),
    (timedelta(minutes=5), _("1 to 5 min")),
    (timedelta(hours=1), _("5 to 60 min")),
    (timedelta.max, _("Longer")),
)


class OpportunityFilters(Filters):
    when = choice(_("When"), _("Open now"), ended=_("Ended"))
    verdict = choice(_("Verdict"), _("Any verdict"), proposed=_("Proposed"), passed=_("Not proposed"))
    profit = forms.DecimalField(
        label=_("Least profit"),
        required=False,
        min_value=0,
        max_digits=11,
        decimal_places=2,
        widget=forms.NumberInput({"placeholder": _("Least profit")}),
    )


def _matching(view: ViewState, filters: Filters) -> QuerySet[Opportunity]:
    agent, ended = view.agent, filters.value("when") == "ended"
    opportunities = agent.feed.opportunities.filter(filters.words_in("title"), closed_at__isnull=not ended)
    if least := filters.value("profit"):
        opportunities = opportunities.filter(profit__gte=least)
    if verdict := filters.value("verdict"):
        proposed = agent.trades.filter(opportunity__isnull=False).values("opportunity")
        opportunities = (
            opportunities.filter(pk__in=proposed)
            if verdict == "proposed"
            else opportunities.exclude(pk__in=proposed)
        )
    return opportunities.defer("relation_keys", "market_ids").order_by("-pk" if ended else "-profit", "pk")


def listing(view: ViewState) -> Context:
    agent, filters = view.agent, OpportunityFilters(view.query)
    page = Paginator(_matching(view, filters), PAGE_SIZE).get_page(view.query.get("page"))
    shown = list(page)
    verdicts = {verdict.opportunity_id: verdict for verdict in agent.verdicts.filter(opportunity__in=shown)}
    # Naming the agent in the query would have SQLite walk all its trades.
    trades = Trade.objects.filter(opportunity__in=shown).defer("quote", "plan", "rule_values", "checks")
    latest = {trade.opportunity_id: trade for trade in trades.order_by("pk") if trade.agent_id == agent.pk}
    return {
        "page": page,
        "filtered": filters.has_changed(),
        "rows": [
            _row(opportunity, verdicts.get(opportunity.pk), latest.get(opportunity.pk))
            for opportunity in shown
        ],
    }


def _row(opportunity: Opportunity, verdict: Verdict | None, trade: Trade | None) -> tuple[object, ...]:
    return (
        opportunity,
        opportunity.last_seen_at - opportunity.first_seen_at,
        verdict,
        trade,
        edge_to_show(verdict, trade),
    )


def coverage(view: ViewState) -> Context:
    feed = view.agent.feed
    nearest = [
        miss | {"short": (-100 * Decimal(str(miss["gap"]))).quantize(CENT, ROUND_CEILING)}
        for miss in feed.coverage.get("nearest", ())
    ]
    watched = feed.coverage.get("watched") if feed.kind == StoredFeed.Kind.POLYMARKET else None
    streamed = min(100 * feed.coverage["streamed"] // watched, 100) if watched else None
    return {"feed": feed, "coverage": feed.coverage, "nearest": nearest, "streamed": streamed}


def pace(view: ViewState) -> Context:
    counts = funnel.since(view.agent, clock.now() - timedelta(days=FUNNEL_DAYS))
    stages = (
        (_("Seen"), counts.seen),
        (_("Proposed"), counts.proposed),
        (_("Approved"), counts.approved),
        (_("Filled"), counts.filled),
    )
    lives, waits = funnel.lifetimes(view.agent), funnel.approval_times(view.agent)
    wait = median_low(waits) if waits else None
    return {
        "days": FUNNEL_DAYS,
        "stages": [(name, count, f"{count / (counts.seen or 1):.1%}") for name, count in stages],
        "life": median_low(lives) if lives else None,
        "wait": wait,
        "in_time": sum(life > wait for life in lives) / len(lives) if lives and wait is not None else None,
        "bands": list(zip((name for _end, name in BANDS), _shares(lives), _shares(waits), strict=True)),
    }


def _shares(spans: Sequence[timedelta]) -> list[str]:
    ends = [end for end, _name in BANDS]
    counts = Counter(bisect_right(ends, span) for span in spans)
    return [f"{counts[band] / (len(spans) or 1):.0%}" for band in range(len(BANDS))]


page = Page(
    "opportunities/page.html",
    (
        Region("opportunities", "opportunities/list.html", listing, ("opportunity", "cycle", "trade")),
        Region("coverage", "opportunities/coverage.html", coverage, ("feed",)),
        Region("pace", "opportunities/pace.html", pace, ("trade.filled",)),
    ),
    context=lambda view: {"filters": OpportunityFilters(view.query)},
)

urlpatterns = [path("opportunities/", page, name="opportunities")]
