"""A real `dutchbook up` with a live agent, in front of the local exchange."""

import sqlite3
from contextlib import closing, contextmanager

import httpx

from tests.dashboard.authenticator import Authenticator
from tests.exchange.relayer import RELAYER_KEY
from tests.running_desk import Desk, wait_for
from tests.venues.polymarket.trader import KEY, address_of

ENROL = """
from django.contrib.auth.models import User
from tests.dashboard.authenticator import enrol
print(enrol(User.objects.get()).totp.key.hex())
"""


class LiveDesk(Desk):
    def __init__(self, folder, exchange, **variables):
        self.account = exchange.accounts.fund(address_of(), 2000, approved=False)
        wallet = {
            "POLY_PRIVATE_KEY": KEY,
            "POLY_RELAYER_API_KEY": RELAYER_KEY,
            "POLY_FUNDER_ADDRESS": address_of(),
        }
        super().__init__(folder, POLY_POLL_INTERVAL_MS="2000", **exchange.environment, **wallet, **variables)

    def go_live(self):
        """Hire the live agent, and have the server sign its approvals."""
        self.command(
            "wallet", "go-live", "live", "--allocation", 2000, "--confirm", "real money", "--without-alerts"
        )
        asked = "SELECT id FROM agents_walletrequest WHERE kind = 'approve'"
        [(request,)] = wait_for(lambda: self.rows(asked), "the request for approvals")
        self.command("wallet", "sign", request)

    def rows(self, query, *values):
        """Straight from the file, because a command takes a second or more to start."""
        with closing(sqlite3.connect(self.home / "dutchbook.sqlite3", timeout=30)) as database:
            return database.execute(query, values).fetchall()

    def live_trades(self, *statuses):
        live = "SELECT id FROM agents_agent WHERE funds = 'live'"
        query = f"SELECT id, status FROM agents_trade WHERE agent_id IN ({live})"
        return [trade for trade, status in self.rows(query) if status in statuses]

    @contextmanager
    def browser(self):
        """The admin's, logged in with the second factor that a live agent asks for. Use it once."""
        app = Authenticator(bytes.fromhex(self.command("shell", "-v", 0, "-c", ENROL).stdout.strip()))
        app.code()  # The one that enrolling used.
        with httpx.Client(base_url=self.url, follow_redirects=True, timeout=60) as client:
            page = client.get("/")
            for form in ({"username": self.username, "password": self.password}, {"code": app.code()}):
                page = submit(client, page.url, **form)
            assert page.url.path == "/"
            yield client


def submit(browser, url, **form):
    return browser.post(
        url, data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    ).raise_for_status()
