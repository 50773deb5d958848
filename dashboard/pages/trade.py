"""One trade's card, with the proof under it."""

from dataclasses import dataclass
from decimal import Decimal

from django.urls import path

from agents.access import permissions
from agents.errors import DutchbookError
from agents.markets.market import Market, Outcome, Side
from agents.models import Trade
from agents.models.trades import WAITING
from agents.platform import venues
from agents.research.cards import Card, Line, cards_of
from dashboard import premises, unread, wording
from dashboard.charts import depth
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

MOST_EVENTS = 50


@dataclass(frozen=True)
class Payout:
    # The markets that end YES. The basket's other markets end NO.
    happen: list[Market]
    amount: Decimal
    profit: Decimal
    # In percent of the chart's width.
    width: str


def _trade(view: ViewState) -> Trade:
    return permissions.get_trade(view.user, view.arguments["trade_id"])


def _card(view: ViewState) -> Card:
    return cards_of(Trade.objects.filter(pk=_trade(view).pk))[0]


def summary(view: ViewState) -> Context:
    card = _card(view)
    return {"card": card, "trade": card.trade}


def proof(view: ViewState) -> Context:
    card = _card(view)
    return {"card": card, "trade": card.trade} | (_payouts(card) if card.trade.is_opening else {})


def _payouts(card: Card) -> Context:
    basket = card.basket
    most = max(basket.outlay, *(scenario.payout for scenario in basket.scenarios))
    payouts = [
        Payout(
            happen=[card.markets[key] for key in basket.markets if _ends_yes(card, key, scenario.winners)],
            amount=scenario.payout,
            profit=scenario.payout - basket.outlay,
            width=f"{scenario.payout / most:.2%}",
        )
        for scenario in basket.scenarios
    ]
    return {
        "payouts": payouts,
        "outlay_width": f"{basket.outlay / most:.2%}",
        "premises": premises.of(card.trade.agent.feed, basket.relations),
        "unverified": unread.in_proof(card.trade.agent.feed, basket.relations),
    }


def _ends_yes(card: Card, market: str, winners: tuple[Outcome, ...]) -> bool:
    leg = next(leg for leg in card.basket.legs if leg.market == market)
    return (leg.outcome in winners) == (leg.side is Side.YES)


def log(view: ViewState) -> Context:
    return {"events": _trade(view).events.order_by("-pk")[:MOST_EVENTS]}


def rules(view: ViewState) -> Context:
    trade = _trade(view)
    return {"trade": trade, "texts": wording.compare([row.market for row in trade.markets.order_by("pk")])}


def books(view: ViewState) -> Context:
    """Each leg's live order book. The page fetches it after loading, as the venue may be slow."""
    card = _card(view)
    is_buy, waits = card.trade.is_opening, card.trade.status in WAITING
    quoted = card.basket.legs if is_buy else card.trade.sale_legs
    lines = [(leg, Line(card.markets[leg.market], leg.outcome, leg.shares)) for leg in quoted]
    wanted = [line.market for _, line in lines if line.market.tradable]
    fresh, problem = {}, ""
    try:
        fresh = venues.fresh_books(view.agent, wanted) if waits else {}
    except DutchbookError as error:
        problem = str(error)
    legs = [(leg, line, depth.draw(fresh.get(leg.market), leg, is_buy=is_buy)) for leg, line in lines]
    return {"is_buy": is_buy, "legs": legs, "problem": problem, "charted": waits and not problem}


def agent_of(view: ViewState) -> int:
    return _trade(view).agent_id


trade = Page(
    "trade/page.html",
    (
        Region("card", "trade/summary.html", summary, ("trade", "agent", "opportunity")),
        Region("proof", "trade/proof.html", proof, ("trade.resized", "relation")),
        Region("log", "parts/events.html", log, ("trade", "rule")),
    ),
    context=rules,
    section="inbox",
    agent_of=agent_of,
)

urlpatterns = [
    path("inbox/<int:trade_id>/", trade, name="trade"),
    path(
        "inbox/<int:trade_id>/books/",
        Page("trade/books.html", context=books, agent_of=agent_of),
        name="books",
    ),
]
