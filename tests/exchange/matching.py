"""Matching orders against the books, and settling the trades that come of it.

Time here is counted in looks: an order moves on a step each time that its owner asks about it. So a
test neither sleeps nor depends on the machine's speed.
"""

import itertools
import time
from collections import deque
from dataclasses import dataclass, field, replace
from decimal import ROUND_FLOOR, Decimal

from eth_utils import keccak

from tests.exchange.accounts import millionths, spenders_of
from tests.exchange.markets import BUY, SELL, digest
from tests.exchange.signatures import word

MILLIONTH, FEE_STEP = Decimal("0.000001"), Decimal("0.00001")
FILLED = keccak(
    text="OrderFilled(bytes32,address,address,uint8,uint256,uint256,uint256,uint256,bytes32,bytes32)"
)
# A trade with one of these holds no funds. Only CONFIRMED is final.
SETTLED = ("CONFIRMED", "FAILED")


def install(exchange):
    exchange.engine = Engine(exchange.markets, exchange.accounts)


@dataclass(frozen=True)
class Fate:
    """What happens to one accepted order. Queue these on `engine.fates`."""

    # Called with the order just before it matches, to move the book.
    before: object = None
    # Looks until it matches, until its trades are listed, and until they are final.
    delayed: float = 0
    unlisted: float = 0
    unsettled: float = 0
    # One trade for each price level, rather than one in all.
    split: bool = False
    # Which of its trades fail on chain, by number.
    failing: tuple = ()
    # Whether those are confirmed after all, when `engine.confirm_late()` is called.
    confirms_late: bool = False
    # The fields that are empty in its trades' rows. A maker's are named as in "maker.price".
    blank: tuple = ()
    # Once it is over, it can be found only through its trades.
    forgotten: bool = False
    # It stays on the book until it is cancelled.
    rests: bool = False


@dataclass(eq=False)
class PostedOrder:
    id: str
    owner: object
    maker: str
    market: object
    token: str
    side: str
    # What it offers, and the least that it asks for in return.
    gives: Decimal
    asks: Decimal
    fate: Fate = Fate()
    status: str = "DELAYED"
    looks: int = 0
    trades: list = field(default_factory=list)
    created_at: int = field(default_factory=lambda: int(time.time()))

    @property
    def price(self):
        return self.gives / self.asks if self.side == BUY else self.asks / self.gives

    @property
    def is_over(self):
        return self.status in ("MATCHED", "CANCELED")


@dataclass(eq=False)
class MatchedTrade:
    id: str
    order: PostedOrder
    # (price, shares), as the order's own token sees them.
    matches: list
    status: str = "MATCHED"
    transaction: str = ""

    @property
    def shares(self):
        return sum(shares for _, shares in self.matches)

    @property
    def dollars(self):
        return sum((price * shares).quantize(MILLIONTH, ROUND_FLOOR) for price, shares in self.matches)

    @property
    def fee(self):
        """Rounded down, where the desk's estimate rounds up."""
        rate = self.order.market.fee_rate
        return sum(rate * shares * p * (1 - p) for p, shares in self.matches).quantize(FEE_STEP, ROUND_FLOOR)


class Engine:
    def __init__(self, markets, accounts):
        self.markets, self.accounts = markets, accounts
        self.fates = deque()
        self.orders = {}
        self.trades = []
        # Called with an order or a trade, whenever one changes.
        self.listeners = []
        self._numbers = itertools.count(1)

    def accept(self, order):
        order.fate = self.fates.popleft() if self.fates else Fate()
        self.orders[order.id] = order
        if order.fate.rests:
            self._become(order, "LIVE")
        elif not order.fate.delayed:
            self._match(order)

    def look_at(self, order):
        order.looks += 1
        fate = order.fate
        if order.status == "DELAYED" and order.looks > fate.delayed:
            self._match(order)
        for trade in order.trades:
            if order.looks > fate.delayed + fate.unlisted + fate.unsettled:
                self._settle(trade)
            elif trade.status not in SETTLED:
                self._broadcast(trade, "MINED" if order.looks % 2 else "RETRYING")

    def finish(self):
        """Match and settle all that is still waiting, however long it was fated to, and fill in blanks."""
        with self.markets.lock:
            for order in self.orders.values():
                order.fate = replace(order.fate, blank=())
                if order.status == "DELAYED":
                    self._match(order)
                for trade in order.trades:
                    self._settle(trade)

    def confirm_late(self):
        """Settle the failed trades that are fated to, where the wallet still has what they take."""
        with self.markets.lock:
            for trade in self.trades:
                if trade.status == "FAILED" and trade.order.fate.confirms_late and self._is_covered(trade):
                    self._confirm(trade)

    def reorganise(self, trade):
        """The trade's block is dropped, and it is confirmed again under a new hash."""
        receipt = self.accounts.receipts.pop(trade.transaction)
        trade.order.looks += 1
        self._broadcast(trade, "CONFIRMED")
        self.accounts.receipts[trade.transaction] = receipt | {"transactionHash": trade.transaction}

    def cancel(self, order):
        if order.status == "LIVE":
            self._become(order, "CANCELED")

    def is_listed(self, trade):
        order = trade.order
        late = trade is order.trades[-1] and order.looks <= order.fate.delayed + order.fate.unlisted
        return trade.status in SETTLED or not (late and order.fate.unlisted)

    def promised(self, maker, token=None):
        """The cash, or the shares of a token, that unsettled trades will take."""
        waiting = [t for t in self.trades if t.status not in SETTLED and t.order.maker == maker]
        if token:
            return millionths(
                sum(t.shares for t in waiting if (t.order.side, t.order.token) == (SELL, token))
            )
        return millionths(sum(t.dollars + t.fee for t in waiting if t.order.side == BUY))

    def _match(self, order):
        if order.fate.before:
            order.fate.before(order)
        matches = list(self._walk(order))
        for price, shares in matches:
            self.markets.take(order.token, order.side, price, shares)
        for group in [[match] for match in matches] if order.fate.split else filter(None, [matches]):
            order.trades.append(MatchedTrade(f"trade-{next(self._numbers)}", order, group))
        self.trades += order.trades
        self._become(order, "MATCHED" if matches else "CANCELED")
        for trade in order.trades:
            self._become(trade, "MATCHED")

    def _walk(self, order):
        """A buy spends all its dollars, so at a better price it gets more shares than it asked for."""
        left, buying = order.gives, order.side == BUY
        for price, size in order.market.levels(order.token, SELL if buying else BUY):
            shares = min(size, left / price if buying else left).quantize(MILLIONTH, ROUND_FLOOR)
            if (price > order.price if buying else price < order.price) or shares < FEE_STEP:
                return
            left -= shares * price if buying else shares
            yield price, shares

    def _is_covered(self, trade):
        order, account = trade.order, self.accounts[trade.order.maker]
        if order.side == BUY:
            return account.cash - self.promised(order.maker) >= millionths(trade.dollars + trade.fee)
        free = account.shares[order.token] - self.promised(order.maker, order.token)
        return free >= millionths(trade.shares)

    def _settle(self, trade):
        if trade.status in SETTLED:
            return
        if trade.order.trades.index(trade) in trade.order.fate.failing:
            self._broadcast(trade, "FAILED")
        else:
            self._confirm(trade)

    def _confirm(self, trade):
        order, account = trade.order, self.accounts[trade.order.maker]
        shares, dollars, fee = map(millionths, (trade.shares, trade.dollars, trade.fee))
        sign = 1 if order.side == BUY else -1
        account.cash -= sign * dollars + fee
        account.shares[order.token] += sign * shares
        assert min(account.cash, account.shares[order.token]) >= 0, "A wallet was overdrawn."
        contract = spenders_of(order.market)[0]
        if order.side == BUY:
            account.allowances[contract] = max(account.allowances[contract] - dollars - fee, 0)
        self._broadcast(trade, "CONFIRMED")
        # The makers' side of the match is logged first.
        logs = [
            filled_log(contract, trade.transaction, contract, -sign, order.token, shares, dollars, 0),
            filled_log(contract, order.id, order.maker, sign, order.token, shares, dollars, fee),
        ]
        receipt = {"transactionHash": trade.transaction, "status": "0x1", "logs": logs}
        self.accounts.receipts[trade.transaction] = receipt

    def _broadcast(self, trade, status):
        """Each attempt is a new transaction."""
        trade.transaction = f"0x{digest(trade.id, status, trade.order.looks):064x}"
        self._become(trade, status)

    def _become(self, thing, status):
        thing.status = status
        for listener in self.listeners:
            listener(thing)


def filled_log(contract, order_id, maker, sign, token, shares, dollars, fee):
    side, given, received = (0, dollars, shares) if sign > 0 else (1, shares, dollars)
    return {
        "address": contract,
        "topics": [f"0x{word(topic).hex()}" for topic in (FILLED, order_id, maker, contract)],
        "data": "0x" + b"".join(map(word, (side, int(token), given, received, fee, 0, 0))).hex(),
    }
