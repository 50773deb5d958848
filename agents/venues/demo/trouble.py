"""The demo's broker and feed, which make the trouble that a Rehearsal asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agents.markets.market import Market, Resolution
from agents.messages.rehearsals import Rehearsing
from agents.models import Order, Rehearsal, Trouble
from agents.venues.broker import NOTHING_OFFERED, OrderReport, SignedOrder
from agents.venues.demo.feed import DemoFeed
from agents.venues.paper import PaperBroker


class RehearsingBroker(PaperBroker):
    """The paper broker, except for the last leg of the opening that a rehearsal strikes."""

    def send_batch(self, orders: Sequence[SignedOrder]) -> list[OrderReport]:
        *others, last = orders
        trouble = self._strike(last)
        if trouble is None:
            return super().send_batch(orders)
        reports = super().send_batch(others) if others else []
        if trouble == Trouble.LOST_REPLY:
            return [*reports, OrderReport("unknown", reason=Rehearsing.NO_REPLY())]
        self.lose_to_another_trader(last.request)
        return [*reports, OrderReport("done", reason=NOTHING_OFFERED)]

    def lookup(self, order: SignedOrder) -> OrderReport:
        """Say nothing of a lost order, until a person has declared it void or stopped the rehearsal."""
        lost = self.agent.rehearsals.unfinished().filter(
            trouble=Trouble.LOST_REPLY,
            market_id=order.request.market.id,
            trade__orders__hash=order.hash,
            trade__orders__status=Order.Status.UNKNOWN,
            trade__orders__repair=0,
        )
        return (
            OrderReport("unknown", reason=Rehearsing.NO_REPLY()) if lost.exists() else super().lookup(order)
        )

    def _strike(self, order: SignedOrder) -> str | None:
        """Begin the rehearsal that waits, if this order would complete a basket, and return its trouble."""
        waiting = self.agent.rehearsals.waiting().exclude(trouble=Trouble.DISPUTE)
        if not (rehearsal := waiting.first()):
            return None
        trade, request = Order.objects.get(hash=order.hash).trade, order.request
        *earlier, last = trade.planned_legs
        if (
            not (trade.is_opening and earlier)
            or trade.repairs
            or last.outcome != (request.market.id, request.side)
        ):
            return None
        begun = waiting.filter(pk=rehearsal.pk).update(
            trade=trade, market_id=last.market, began_at=self.feed.now()
        )
        return rehearsal.trouble if begun else None


class RehearsingFeed(DemoFeed):
    """The demo feed, on which a market has no result while a rehearsal disputes it."""

    def catalogue(self) -> Iterator[Sequence[Market]]:
        return map(with_disputes, super().catalogue())

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        return with_disputes(super().refresh(markets))


def with_disputes(markets: Sequence[Market]) -> list[Market]:
    disputes = Rehearsal.objects.unfinished().filter(trouble=Trouble.DISPUTE)
    disputed = set(disputes.values_list("market_id", flat=True))
    return [
        replace(market, resolution=Resolution.DISPUTED, payouts=None) if market.id in disputed else market
        for market in markets
    ]
