"""One search for trades, events and markets, by title, id or address."""

from collections.abc import Sequence

from django.db.models import Q
from django.urls import path

from agents.marketdata import search
from agents.models import Order, Trade
from dashboard.filters import Filters
from dashboard.page import Page
from dashboard.regions import Context
from dashboard.view_state import ViewState, whole_number

SHOWN = 8


def _trades(view: ViewState, text: str, markets: Sequence[int]) -> list[Trade]:
    """The trade with this number or order hash, whichever agent has it, then the agent's own that match."""
    name = text.lstrip("#")
    ids = [whole_number(name), *Order.objects.filter(hash=name.lower()).values_list("trade", flat=True)]
    named = Trade.objects.filter(pk__in=[each for each in ids if each])
    in_markets = Trade.markets.through.objects.filter(storedmarket__in=markets).values("trade")
    own = view.agent.trades.filter(search.has_words("title__folded", text) | Q(pk__in=in_markets))
    rows = (named.filter(agent__in=view.agents), own.order_by("-pk")[: SHOWN + 1])
    return list(dict.fromkeys(trade for each in rows for trade in each.select_related("agent")))


def results(view: ViewState) -> Context:
    filters = Filters(view.query)
    text = filters.text
    if not search.words_of(text):
        return {"filters": filters}
    found = search.find(view.agent.feed, text, SHOWN)
    trades = _trades(view, text, found.named)
    return {
        "filters": filters,
        "text": text,
        "found": found,
        "trades": trades[:SHOWN],
        "more_trades": len(trades) > SHOWN,
    }


urlpatterns = [path("search/", Page("search/page.html", context=results), name="search")]
