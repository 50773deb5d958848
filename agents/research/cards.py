"""A trade's card, for pages and chat: what it trades, why it wins, and what the proof leaves out."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property

from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.pricing import SHARE_STEP
from agents.execution import attention, orders
from agents.execution.attention import Situation
from agents.marketdata import addresses
from agents.marketdata.lifetimes import Lifetimes, Window
from agents.markets.market import Market, Outcome
from agents.models import Approval, Order, Review, StoredFeed, Trade
from agents.money import at_least
from agents.relations.relation import Basis, Kind
from agents.research.panel_verdict import PanelVerdict, verdict_on
from agents.risk import reviews

BASES = {
    Basis.VENUE: gettext_lazy("the venue's own contracts"),
    Basis.STRUCTURE: gettext_lazy("the markets' rules, as read by code"),
    Basis.MODEL: gettext_lazy("a model's reading, which a person confirmed"),
    Basis.PERSON: gettext_lazy("a person's word"),
}
_BECAUSE = {
    Kind.IMPLIES: gettext_lazy("one outcome cannot happen without the other"),
    Kind.EQUIVALENT: gettext_lazy("these markets ask the same thing"),
    Kind.AT_MOST_ONE: gettext_lazy("at most one of these outcomes can happen"),
    Kind.AT_LEAST_ONE: gettext_lazy("at least one of these outcomes must happen"),
    Kind.EXACTLY_ONE: gettext_lazy("exactly one of these outcomes must happen"),
}


@dataclass(frozen=True)
class Line:
    """Shares of one outcome, with the market that names it."""

    market: Market
    outcome: Outcome
    shares: Decimal

    @property
    def label(self) -> str:
        return self.market.label(self.outcome.side)


@dataclass(frozen=True)
class CardLeg(Line):
    # The average for a share, before the fee, and the worst that the order accepts.
    price: Decimal
    limit: Decimal
    # Its place in the sending order, in words. A trade's only leg has none.
    place: str
    # Its market's page at Polymarket, if it has one.
    url: str


@dataclass(frozen=True)
class Card:
    trade: Trade
    # Shared by the cards that are loaded together, so that a feed's history is read once.
    lifetimes_of: Callable[[StoredFeed], Lifetimes] = Lifetimes

    @cached_property
    def markets(self) -> dict[str, Market]:
        return {row.venue_id: row.market for row in self.trade.markets.all()}

    @cached_property
    def basket(self) -> Basket:
        return self.trade.basket

    @cached_property
    def legs(self) -> list[CardLeg]:
        """What it buys or sells, in sending order."""
        batches = self.trade.batches
        return [
            self._described(leg, _place(turn, len(batch), len(batches)))
            for turn, batch in enumerate(batches, 1)
            for leg in batch
        ]

    def _described(self, leg: Leg, place: str) -> CardLeg:
        market = self.markets[leg.market]
        url = addresses.address_of(self.trade.agent.feed, market)
        # A buy's dollars are rounded up to a cent, which buys spare shares and never a worse price.
        price = min(leg.cost / leg.shares, leg.limit) if self.trade.is_opening else leg.cost / leg.shares
        return CardLeg(market, leg.outcome, leg.shares, price, leg.limit, place, url)

    @cached_property
    def window(self) -> Window:
        """How long the opportunities like an opening's have lasted."""
        return self.lifetimes_of(self.trade.agent.feed).like(self.basket)

    @property
    def worth_of_holding(self) -> Decimal:
        """What the shares of a close counted for when it was quoted."""
        return self.trade.amount - self.trade.expected_profit

    @property
    def is_too_good(self) -> bool:
        ceiling = self.trade.rule_values.get("max_auto_return")
        return ceiling is not None and self.trade.top_return * 100 > Decimal(ceiling)

    @property
    def why_it_wins(self) -> str:
        legs, kinds = len(self.basket.legs), {relation.kind for relation in self.basket.relations}
        if len(kinds) == 1:
            because = str(_BECAUSE[kinds.pop()])
        else:
            because = _("their outcomes are related") if kinds else _("YES or NO must win")
        return ngettext(
            "Its %(legs)d leg pays at least %(payout)s, because %(because)s.",
            "Its %(legs)d legs pay at least %(payout)s, because %(because)s.",
            legs,
        ) % {"legs": legs, "payout": at_least(self.basket.worst_payout), "because": because}

    @property
    def rests_on(self) -> list[str]:
        used = {relation.basis for relation in self.basket.relations}
        return [str(words) for basis, words in BASES.items() if basis in used]

    @property
    def panel(self) -> PanelVerdict | None:
        """The panel's verdict on the markets of its legs, and on those that its proof passes through."""
        linked = {market for relation in self.basket.relations for market in relation.markets}
        return verdict_on(linked | self.markets.keys(), self.trade.reviews.all())

    @property
    def profit_if_cancelled(self) -> Decimal | None:
        payout = self.basket.cancelled_payout
        return None if payout is None else payout - self.basket.outlay

    @property
    def approvers(self) -> list[str]:
        """The names of those who have approved the current version."""
        return [str(yes.user) for yes in self.trade.approvals.all() if yes.version == self.trade.version]

    @cached_property
    def situation(self) -> Situation:
        return attention.situation_of(self.trade)

    @property
    def held(self) -> list[Line]:
        held = (pair for pair in self.situation.held if pair[0].market in self.markets)
        return [Line(self.markets[outcome.market], outcome, shares) for outcome, shares in held]

    @property
    def missing(self) -> list[Line]:
        """What a half-built opening still lacks, once that is known."""
        if not self.trade.is_opening or self.situation.unsettled_orders:
            return []
        held = dict(self.situation.held)
        lacking = ((leg, leg.shares - held.get(leg.outcome, 0)) for leg in self.trade.planned_legs)
        return [
            Line(self.markets[leg.market], leg.outcome, short)
            for leg, short in lacking
            if short >= SHARE_STEP
        ]

    @property
    def overdue_orders(self) -> list[Order]:
        return list(self.trade.orders.all())


def _place(turn: int, legs_in_batch: int, batches: int) -> str:
    if batches == 1:
        return _("sent together") if legs_in_batch > 1 else ""
    if turn == 1:
        return _("sent first")
    if legs_in_batch > 1:
        return _("sent together, after the first")
    return _("sent last") if turn == batches else _("sent as number %(turn)d") % {"turn": turn}


def cards_of(trades: QuerySet[Trade]) -> list[Card]:
    loaded = trades.select_related("agent__feed", "position", "opportunity", "decided_by").prefetch_related(
        "markets",
        Prefetch("approvals", Approval.objects.select_related("user")),
        Prefetch("orders", orders.overdue()),
        Prefetch("reviews", Review.objects.defer(*reviews.BULKY).order_by("pk")),
    )
    lifetimes_of = cache(Lifetimes)
    return [Card(trade, lifetimes_of) for trade in loaded]
