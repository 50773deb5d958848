"""The feed's catalogue, searchable, with live prices."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.urls import path
from django.utils.translation import gettext_lazy as _

from agents.marketdata import search
from agents.models import Holding, StoredMarket, StoredRelation
from dashboard import prices
from dashboard.filters import Filters, choice
from dashboard.page import Page
from dashboard.regions import Context
from dashboard.view_state import ViewState

PAGE_SIZE = 30


class MarketFilters(Filters):
    show = choice(
        _("Show"),
        _("Listed"),
        related=_("With relations"),
        held=_("Held"),
        settled=_("Settled"),
        all=_("All"),
    )
    event = forms.CharField(required=False, max_length=100, widget=forms.HiddenInput)


def _matching(view: ViewState, filters: Filters) -> QuerySet[StoredMarket]:
    agent = view.agent
    members = StoredRelation.markets.through.objects.filter(storedrelation__current=True)
    shown = {
        "related": Q(listed=True, pk__in=members.values("storedmarket")),
        "held": Q(pk__in=Holding.objects.held_by(agent).values("market")),
        "settled": Q(settled=True),
        "all": Q(),
    }
    found, usual = search.matching(agent.feed.markets.all(), filters.text), Q(listed=True)
    if event := filters.value("event"):
        found, usual = found.filter(pk__in=agent.feed.markets.filter(event_id=event).values("pk")), Q()
    return found.filter(shown.get(filters.value("show"), usual)).order_by("pk")


def listing(view: ViewState, *, priced: bool = False) -> Context:
    filters = MarketFilters(view.query)
    # Rows are wide, so paging goes by id. A search is run once, not once to count and again to list.
    ids = _matching(view, filters).values_list("pk", flat=True)
    page = Paginator(list(ids) if filters.has_changed() else ids, PAGE_SIZE).get_page(view.query.get("page"))
    markets = [row.market for row in StoredMarket.objects.filter(pk__in=list(page)).order_by("pk")]
    quoted = prices.read(view.agent.feed, markets) if priced else prices.Prices()
    return {
        "filters": filters,
        "page": page,
        "rows": list(map(quoted.of, markets)),
        "problem": quoted.problem,
    }


urlpatterns = [
    path("markets/", Page("markets/page.html", context=listing), name="markets"),
    path(
        "markets/prices/",
        Page("markets/table.html", context=lambda view: listing(view, priced=True)),
        name="market-prices",
    ),
]
