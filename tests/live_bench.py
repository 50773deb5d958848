"""The bench with real money's code: the Polymarket feed, broker and wallet, against the local exchange."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from agents.execution.wallet import allowances
from agents.marketdata import catalogue
from agents.platform import venues
from agents.strategy import going_live, hiring
from agents.venues.polling import PollingStream
from agents.venues.polymarket.feed import PolymarketFeed
from tests.bench import Bench
from tests.exchange.accounts import millionths
from tests.exchange.relayer import RELAYER_KEY
from tests.exchange.signatures import DEPOSIT_WALLET
from tests.venues.polymarket.trader import KEY, address_of


class PolledFeed(PolymarketFeed):
    def stream(self):
        return PollingStream(self, 0)


class LiveBench(Bench):
    """Markets are listed on `exchange.markets`. `account` is the wallet as the exchange holds it."""

    def __init__(self, exchange, settings):
        super().__init__()
        self.exchange, self.settings = exchange, settings
        self.time = datetime.now(UTC)
        self.use_wallet(DEPOSIT_WALLET)

    def __enter__(self):
        super().__enter__()
        self.stored = catalogue.ensure_feed("polymarket")
        self.feed = PolledFeed.from_settings()
        self.stack.enter_context(venues.replaced(self.stored, self.feed))
        return self

    def use_wallet(self, kind, dollars=1000):
        """Name the key's wallet of that signature type in the settings. It has cash, and no approvals."""
        self.address = self.settings.POLY_FUNDER_ADDRESS = address_of(KEY, kind)
        self.account = self.exchange.accounts[self.address]
        self.account.cash = millionths(dollars)

    def go_live(self, allocation=600, **options):
        options.setdefault("without_alerts", True)
        self.agent = going_live.go_live(self.admin, "live", Decimal(allocation), "real money", **options)
        self.adjust(converts=False)
        self.work()
        return self.agent

    def sign(self):
        """Have the server sign the open approval request."""
        request = allowances.open_request(self.agent)
        allowances.sign_on_server(self.admin, self.agent, request.pk)
        self.work()
        request.refresh_from_db()
        return request

    def start(self, allocation=600, **options):
        self.go_live(allocation, **options)
        self.sign()
        assert self.agent.is_running, self.agent.lifecycle_reason
        assert not self.agent.wallet_problem
        return self.agent

    def adjust(self, **options):
        self.agent = hiring.adjust(self.admin, self.agent, **options)

    def finish(self, trade):
        """Approve the trade if it waits, and let a few seconds pass while it runs."""
        trade.refresh_from_db()
        if trade.status == "pending":
            self.approve(trade)
        for _ in range(5):
            trade.refresh_from_db()
            if trade.status == "executing":
                self.wait(seconds=1)
        return trade

    def hold(self, bids=("0.40", "0.40", "0.40"), size=50, **fields):
        """Buy NO on every rival of a new race, by default $90 for a sure $100. Returns its markets."""
        rivals = self.exchange.markets.race(bids, size=size, **fields)
        [trade] = self.cycle()
        assert self.finish(trade).status == "filled", trade.status_reason
        self.position = trade.position
        for rival in rivals:
            self.exchange.markets.reprice(rival, {"0.10": size}, {"0.60": size})
        return rivals

    def decide(self, rivals, winner=0):
        for index, rival in enumerate(rivals):
            self.exchange.markets.resolve(rival, int(index == winner))


@pytest.fixture
def live_bench(transactional_db, exchange, settings, monkeypatch, caplog, tmp_path):
    """A desk with a key and a funded wallet, which has not gone live yet."""
    from agents.venues.polymarket import sdk

    # Nothing here uses TLS, yet each of a dozen HTTP clients would load every root certificate.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("POLY_PRIVATE_KEY", KEY)
    monkeypatch.setenv("POLY_RELAYER_API_KEY", RELAYER_KEY)
    with LiveBench(exchange, settings) as bench:
        yield bench
    sdk.sign_out()
    assert not [record.getMessage() for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
def live(live_bench):
    """A running live agent in OVERSIGHT: $600 of a deposit wallet's $1,000, with every approval."""
    live_bench.start()
    return live_bench
