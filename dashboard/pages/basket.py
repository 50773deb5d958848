"""Where a person prices a basket, from an opportunity or from pasted addresses, and queues it."""

from decimal import ROUND_CEILING, Decimal

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext, gettext_lazy

from agents.access import permissions
from agents.errors import DutchbookError, NotFound
from agents.execution.trade_terms import Quote
from agents.marketdata import addresses, opportunities
from agents.models import Opportunity
from agents.money import CENT
from agents.strategy import manual_trades
from dashboard.actions import action, go_to, posted_amount
from dashboard.cards import BASES
from dashboard.page import Page
from dashboard.regions import Context
from dashboard.visits import Visit, whole_number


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


def pricing(visit: Visit) -> Context:
    spell = _opportunity(visit)
    form = BasketForm(visit.query if spell or "markets" in visit.query else None)
    if spell:
        del form.fields["markets"]
    context: Context = {"form": form, "spell": spell}
    if not form.is_valid():
        return context
    try:
        feed = visit.agent.feed
        markets = spell.market_ids if spell else addresses.markets_at(feed, [form.cleaned_data["markets"]])
        return context | _offer(
            manual_trades.price(visit.user, visit.agent, markets, form.cleaned_data["budget"])
        )
    except DutchbookError as error:
        return context | {"refusal": str(error)}


def _opportunity(visit: Visit) -> Opportunity | None:
    if "opportunity" not in visit.query:
        return None
    asked = whole_number(visit.query.get("opportunity", ""))
    if spell := visit.agent.feed.opportunities.filter(pk=asked or 0).first():
        return spell
    raise NotFound(gettext("This agent's feed has no such opportunity."))


def _offer(quote: Quote) -> Context:
    markets = {market.id: market for market in quote.markets}
    return {
        "quote": quote,
        "basket": quote.basket,
        "title": opportunities.title_of(quote.markets),
        "legs": [
            (leg, markets[leg.market], markets[leg.market].label(leg.side)) for leg in quote.basket.legs
        ],
        "ties": dict.fromkeys((tie.reason, BASES[tie.basis]) for tie in quote.basket.relations),
        # Queueing prices it again, and must not come to more than the person has seen.
        "most": quote.max_cost.quantize(CENT, ROUND_CEILING),
        "cancelled_loss": quote.basket.outlay - (quote.basket.cancelled_payout or Decimal(0)),
    }


@action
def queue(request: HttpRequest, user: User, agent_id: int) -> HttpResponse:
    agent = permissions.get_agent(user, agent_id)
    budget = posted_amount(request, "most")
    if request.POST.get("budget"):
        # One that was typed after the pricing holds too.
        budget = min(budget, posted_amount(request, "budget"))
    spell = agent.feed.opportunities.filter(pk=whole_number(request.POST.get("opportunity", "")) or 0).first()
    markets = addresses.markets_at(agent.feed, request.POST.getlist("market"))
    trade = manual_trades.open_markets(user, agent, markets, budget, opportunity=spell)
    return go_to(request, reverse("trade", args=[trade.pk]), gettext("Priced and queued."))


urlpatterns = [
    path("basket/", Page("basket/page.html", context=pricing, section="opportunities"), name="basket"),
    path("agents/<int:agent_id>/queue/", queue, name="queue-basket"),
]
