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
from dashboard import unread, wording
from dashboard.cards import BASES, Card, cards_of
from dashboard.charts import depth
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.visits import Visit

MOST_EVENTS = 50


@dataclass(frozen=True)
class Payout:
    # The markets that end YES. The basket's other markets end NO.
    happen: list[Market]
    amount: Decimal
    profit: Decimal
    # In percent of the chart's width.
    width: str


def _trade(visit: Visit) -> Trade:
    return permissions.get_trade(visit.user, visit.arguments["trade_id"])


def _card(visit: Visit) -> Card:
    return cards_of(Trade.objects.filter(pk=_trade(visit).pk))[0]


def summary(visit: Visit) -> Context:
    card = _card(visit)
    return {"card": card, "trade": card.trade}


def proof(visit: Visit) -> Context:
    card = _card(visit)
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
        "ties": dict.fromkeys((tie.reason, BASES[tie.basis]) for tie in basket.relations),
        "unverified": unread.in_proof(card.trade.agent.feed, basket.relations),
    }


def _ends_yes(card: Card, market: str, winners: tuple[Outcome, ...]) -> bool:
    leg = next(leg for leg in card.basket.legs if leg.market == market)
    return (leg.outcome in winners) == (leg.side is Side.YES)


def log(visit: Visit) -> Context:
    return {"events": _trade(visit).events.order_by("-pk")[:MOST_EVENTS]}


def rules(visit: Visit) -> Context:
    return {"texts": wording.compare([row.market for row in _trade(visit).markets.order_by("pk")])}


def books(visit: Visit) -> Context:
    """This may wait for the venue, so the page asks for it after it has loaded."""
    card = _card(visit)
    is_buy, waits = card.trade.is_opening, card.trade.status in WAITING
    wanted = [line.market for _, line in card.legs if line.market.tradable]
    fresh, problem = {}, ""
    try:
        fresh = venues.fresh_books(visit.agent, wanted) if waits else {}
    except DutchbookError as error:
        problem = str(error)
    legs = [(leg, line, depth.draw(fresh.get(leg.market), leg, is_buy=is_buy)) for leg, line in card.legs]
    return {"is_buy": is_buy, "legs": legs, "problem": problem, "charted": waits and not problem}


def agent_of(visit: Visit) -> int:
    return _trade(visit).agent_id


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
