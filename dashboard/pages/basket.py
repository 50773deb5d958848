"""Where a person prices a basket, from an opportunity or from pasted addresses, and queues it."""

from decimal import ROUND_CEILING, Decimal

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext, gettext_lazy

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import DutchbookError, NotFound
from agents.execution.trade_terms import Quote
from agents.marketdata import addresses, opportunities
from agents.models import Opportunity, StoredFeed
from agents.money import CENT
from agents.strategy import manual_trades
from dashboard import premises
from dashboard.actions import action, go_to, posted_amount
from dashboard.page import Page
from dashboard.regions import Context
from dashboard.view_state import ViewState, whole_number


class BasketForm(forms.Form):
    markets = forms.CharField(
        label=gettext_lazy("Markets"),
        help_text=gettext_lazy("Polymarket addresses, slugs or ids. An event stands for all its markets."),
        widget=forms.Textarea(
            {"rows": 4, "placeholder": "https://polymarket.com/event/…", "spellcheck": "false"}
        ),
    )
    budget = forms.DecimalField(
        label=gettext_lazy("Spend at most, in dollars"),
        help_text=gettext_lazy("Leave it empty for as much as the limits allow."),
        required=False,
        min_value=CENT,
        max_digits=12,
        decimal_places=2,
    )


def pricing(view: ViewState) -> Context:
    opportunity = _opportunity(view)
    form = BasketForm(view.query if opportunity or "markets" in view.query else None)
    if opportunity:
        del form.fields["markets"]
    context: Context = {"form": form, "opportunity": opportunity}
    if not form.is_valid():
        return context
    try:
        feed = view.agent.feed
        markets = (
            opportunity.market_ids
            if opportunity
            else addresses.markets_at(feed, [form.cleaned_data["markets"]])
        )
        return context | _offer(
            feed, manual_trades.price(view.user, view.agent, markets, form.cleaned_data["budget"])
        )
    except DutchbookError as error:
        return context | {"refusal": str(error)}


def _opportunity(view: ViewState) -> Opportunity | None:
    if "opportunity" not in view.query:
        return None
    asked = whole_number(view.query.get("opportunity", ""))
    if opportunity := view.agent.feed.opportunities.filter(pk=asked or 0).first():
        return opportunity
    raise NotFound(gettext("This agent's feed has no such opportunity."))


def _offer(feed: StoredFeed, quote: Quote) -> Context:
    markets = {market.id: market for market in quote.markets}
    return {
        "quote": quote,
        "basket": quote.basket,
        "title": opportunities.title_of(quote.markets),
        "legs": [
            (leg, markets[leg.market], markets[leg.market].label(leg.side)) for leg in quote.basket.legs
        ],
        "premises": premises.of(feed, quote.basket.relations),
        # Queueing prices it again, and must not come to more than the person has seen.
        "most": quote.max_cost.quantize(CENT, ROUND_CEILING),
        "cancelled_loss": quote.basket.outlay - (quote.basket.cancelled_payout or Decimal(0)),
    }


@action
def queue(request: HttpRequest, user: User, agent_id: int) -> HttpResponse:
    agent = permissions.get_agent(user, agent_id)
    permissions.require(user, Role.APPROVER, "queue a trade", agent)
    budget = posted_amount(request, "most")
    if request.POST.get("budget"):
        # One that was typed after the pricing holds too.
        budget = min(budget, posted_amount(request, "budget"))
    asked = whole_number(request.POST.get("opportunity", ""))
    opportunity = agent.feed.opportunities.filter(pk=asked or 0).first()
    markets = addresses.markets_at(agent.feed, request.POST.getlist("market"))
    trade = manual_trades.open_markets(user, agent, markets, budget, opportunity=opportunity)
    return go_to(request, reverse("trade", args=[trade.pk]), gettext("Priced and queued."))


urlpatterns = [
    path("basket/", Page("basket/page.html", context=pricing, section="opportunities"), name="basket"),
    path("agents/<int:agent_id>/queue/", queue, name="queue-basket"),
]
