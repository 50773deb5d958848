"""A broker that meets a feed's real books with pretend money."""

import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from django.conf import settings
from django.db import transaction

from agents.markets.book import Book, Level, walk
from agents.markets.market import Market, Side
from agents.models import CASH, Agent, PaperBalance, PaperOrder, TakenLiquidity
from agents.models.fields import from_json, to_json
from agents.money import MILLIONTH
from agents.venues.broker import (
    NOTHING_OFFERED,
    FillReport,
    OrderReport,
    OrderRequest,
    SignedOrder,
)
from agents.venues.exits import Exit
from agents.venues.feed import Feed, FeedError

# Once every read has lacked a level for this long, what appears at its price is somebody's new order.
GONE_AFTER = timedelta(minutes=10)


class PaperBroker:
    def __init__(self, agent: Agent, feed: Feed, sleep: Callable[[float], object] = time.sleep) -> None:
        self.agent = agent
        self.feed = feed
        self._sleep = sleep

    def deposit(self, amount: Decimal) -> None:
        self._move(CASH, amount)

    def available(self, books: Mapping[str, Book]) -> dict[str, Book]:
        """The books less what this agent took."""
        taken: defaultdict[tuple[str, bool], dict[Decimal, Decimal]] = defaultdict(dict)
        for row in TakenLiquidity.objects.filter(agent=self.agent, market_id__in=books):
            taken[row.market_id, row.is_bid][row.price] = row.size
            self._forget_if_gone(row, books[row.market_id])
        return {
            key: replace(
                book, bids=_less(book.bids, taken[key, True]), asks=_less(book.asks, taken[key, False])
            )
            for key, book in books.items()
        }

    def warm_up(self, markets: Collection[Market]) -> None:
        """Paper orders need no connection."""

    def objection(self, requests: Sequence[OrderRequest]) -> str:
        return next(filter(None, map(self._refusal, requests)), "")

    def prepare(self, request: OrderRequest) -> SignedOrder:
        return SignedOrder(request, f"paper-{secrets.token_hex(16)}", "")

    def send(self, order: SignedOrder) -> OrderReport:
        return self.send_batch([order])[0]

    def send_batch(self, orders: Sequence[SignedOrder]) -> list[OrderReport]:
        """Meet the books as they are a round trip from now, and after the venue's delay in a game in play."""
        markets = [order.request.market for order in orders]
        delay = max(market.order_delay(self.feed.now()) for market in markets)
        self._sleep(settings.DUTCHBOOK_ROUND_TRIP_MS / 1000 + delay.total_seconds())
        try:
            books = self.feed.books(markets)
        except FeedError as error:
            return [OrderReport("rejected", reason=f"The book could not be read: {error}")] * len(orders)
        with transaction.atomic():
            self._lock()
            return [self._accept(order, books) for order in orders]

    def lookup(self, order: SignedOrder) -> OrderReport:
        # Recording the refusal makes it true: a send that is still on its way will find it, and stop.
        never_sent = OrderReport("rejected", reason="It never reached the paper venue.")
        with transaction.atomic():
            self._lock()
            row, _ = PaperOrder.objects.get_or_create(
                hash=order.hash, defaults={"report": to_json(never_sent)}
            )
        report = from_json(row.report, OrderReport)
        return replace(report, fills=tuple(replace(fill, status="confirmed") for fill in report.fills))

    def receipt(self, order: SignedOrder, fill: FillReport) -> FillReport:
        """Paper fills are exact from the start."""
        return replace(fill, estimated=False)

    def balances(self, tokens: Collection[str]) -> dict[str, Decimal]:
        rows = PaperBalance.objects.filter(agent=self.agent).exclude(amount=0)
        return dict(rows.values_list("asset", "amount"))

    def payouts(self, market: Market) -> tuple[Decimal, Decimal] | None:
        return market.payouts

    def carry_out(self, plan: Exit) -> None:
        """Redeem, merge or convert, as the venue's contracts would."""
        with transaction.atomic():
            self._lock()
            for asset, amount in (*plan.shares.items(), (CASH, plan.cash)):
                self._move(asset, amount)

    def lose_to_another_trader(self, request: OrderRequest) -> None:
        """Count as taken all that is within this order's limit."""
        books = self.feed.books([request.market])
        with transaction.atomic():
            self._lock()
            for book in self.available(books).values():
                for price, shares in _within_limit(request, book):
                    self._remember(request, price, shares)

    def _accept(self, order: SignedOrder, books: Mapping[str, Book]) -> OrderReport:
        if known := PaperOrder.objects.filter(hash=order.hash).first():
            return from_json(known.report, OrderReport)
        report = self._match(order, self.available(books).get(order.request.market.id))
        PaperOrder.objects.create(hash=order.hash, report=to_json(report))
        return report

    def _match(self, order: SignedOrder, book: Book | None) -> OrderReport:
        request = order.request
        if book is None:
            return OrderReport("rejected", reason="The market has no order book.")
        if refusal := self._refusal(request):
            return OrderReport("rejected", reason=refusal)
        fills: list[FillReport] = []
        direction = 1 if request.is_buy else -1
        for price, shares in walk(_within_limit(request, book), request.size, in_dollars=request.is_buy):
            amount = (shares * price).quantize(MILLIONTH, ROUND_CEILING if request.is_buy else ROUND_FLOOR)
            fee = request.market.fees.fee(shares, price)
            fills.append(FillReport(f"{order.hash}-{len(fills)}", shares, amount, fee, "matched"))
            self._move(request.token, direction * shares)
            self._move(CASH, -direction * amount - fee)
            self._remember(request, price, shares)
        return OrderReport("done", tuple(fills), "" if fills else NOTHING_OFFERED)

    def _refusal(self, request: OrderRequest) -> str:
        if request.too_small:
            return "The order is below the market's minimum."
        if request.is_buy and self._balance(CASH) < request.outlay:
            return "Not enough cash."
        if not request.is_buy and self._balance(request.token) < request.shares:
            return "Not enough shares."
        return ""

    def _remember(self, request: OrderRequest, price: Decimal, shares: Decimal) -> None:
        is_yes = request.side is Side.YES
        row, _ = TakenLiquidity.objects.get_or_create(
            agent=self.agent,
            market_id=request.market.id,
            is_bid=is_yes != request.is_buy,
            price=price if is_yes else 1 - price,
        )
        row.size += shares
        row.save()

    def _forget_if_gone(self, taken: TakenLiquidity, book: Book) -> None:
        """Forget taken liquidity once its level has stayed away a while: one read may just miss it."""
        row, now = TakenLiquidity.objects.filter(pk=taken.pk), self.feed.now()
        if any(level.price == taken.price for level in (book.bids if taken.is_bid else book.asks)):
            if taken.missing_since:
                row.update(missing_since=None)
        elif not taken.missing_since:
            row.update(missing_since=now)
        elif now - taken.missing_since >= GONE_AFTER:
            row.filter(missing_since=taken.missing_since).delete()

    def _lock(self) -> None:
        Agent.objects.select_for_update(no_key=True).get(pk=self.agent.pk)

    def _balance(self, asset: str) -> Decimal:
        row = PaperBalance.objects.filter(agent=self.agent, asset=asset).first()
        return row.amount if row else Decimal(0)

    def _move(self, asset: str, amount: Decimal) -> None:
        total = self._balance(asset) + amount
        if not PaperBalance.objects.filter(agent=self.agent, asset=asset).update(amount=total):
            PaperBalance.objects.create(agent=self.agent, asset=asset, amount=total)


def _less(levels: tuple[Level, ...], taken: Mapping[Decimal, Decimal]) -> tuple[Level, ...]:
    if not taken:
        return levels
    left = (Level(price, size - taken.get(price, 0)) for price, size in levels)
    return tuple(level for level in left if level.size > 0)


def _within_limit(request: OrderRequest, book: Book) -> list[Level]:
    """The levels that the order may take, in the whole millionths of a share that a wallet holds."""
    if request.is_buy:
        levels = [level for level in book.offers(request.side) if level.price <= request.limit]
    else:
        levels = [level for level in book.demand(request.side) if level.price >= request.limit]
    whole = (Level(price, size.quantize(MILLIONTH, ROUND_FLOOR)) for price, size in levels)
    return [level for level in whole if level.size]
