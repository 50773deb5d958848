import pytest

from agents.execution import decisions
from agents.strategy import manual_trades
from tests.campaign import promises
from tests.campaign.worker import Worker
from tests.exchange.matching import Fate


class Race:
    """NO on three rivals, 50 of each, for $90 and a sure $100. The first has the thinnest book.

    It goes first, and the other two follow in one batch.
    """

    def __init__(self, live):
        self.live, self.exchange, self.worker = live, live.exchange, Worker(live)
        self.sent, self._requests, self._faults = 0, 0, {}
        for route in ("POST /order", "POST /orders"):
            self.exchange.faults.add(route, self._post, None)
        self.relist()

    def relist(self):
        self.rivals = self.exchange.markets.race(size=50)
        for rival in self.rivals[1:]:
            self.exchange.markets.reprice(rival, {"0.40": 200}, {"0.42": 200})
        self.live.watch()
        self.live.queued.clear()
        self.trade = manual_trades.open_markets(self.live.admin, self.live.agent, [r.id for r in self.rivals])

    def go(self, *fates):
        """Approve it. Each fate is that of one accepted order, in turn, and None is an ordinary one."""
        self.exchange.engine.fates.extend(fate or Fate() for fate in fates)
        decisions.approve(self.live.admin, self.trade)
        return self.after(0)

    def after(self, seconds):
        self.worker.wait(seconds)
        self.live.agent.refresh_from_db()
        self.trade.refresh_from_db()
        return self.trade.status

    def until_it_stops(self):
        """Let the waits before repairs pass."""
        for _ in range(12):
            if self.after(10) != "executing":
                break
        return self.trade.status

    def spoil(self, number, fault, times=1):
        """Spoil the requests that carry orders, from this one on, counted from 1."""
        self._faults |= dict.fromkeys(range(number, number + times), fault)

    def refuse_the_last_leg(self, why="not enough balance / allowance"):
        last = self.rivals[2].tokens[1]
        self.exchange.vet_in_batch = lambda body: body["order"]["tokenId"] == last and why

    async def _post(self, request, proceed):
        body = await request.json()
        self.sent += len(body) if isinstance(body, list) else 1
        self._requests += 1
        fault = self._faults.get(self._requests)
        return await (fault(request, proceed) if fault else proceed())

    def moved(self, bids, asks=None):
        """The fate of an order whose book changes just before it arrives."""
        return Fate(before=lambda order: self.exchange.markets.reprice(order.market, bids, asks))

    def events(self, kind):
        return list(self.live.agent.events.filter(kind=kind).values_list("message", flat=True))

    @property
    def held(self):
        return [self.live.account.shares[rival.tokens[1]] / 10**6 for rival in self.rivals]

    def check_books(self):
        promises.check_ledger(self.live)
        assert self.live.audit() == []


@pytest.fixture
def race(live):
    return Race(live)
