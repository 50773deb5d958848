"""Follows docs/tutorial.md command by command, on a real desk and the local exchange."""

import re
import shlex
import shutil

import httpx
import pytest

from tests.exchange.accounts import millionths
from tests.exchange.relayer import RELAYER_KEY
from tests.exchange.signatures import DEPOSIT_WALLET
from tests.ops.test_alerts import Webhook
from tests.running_desk import CHECKOUT, ForkedDesk, wait_for
from tests.venues.polymarket.trader import KEY, address_of

WALLET = address_of(KEY, DEPOSIT_WALLET)
# As the race's smallest order, this makes it too dear for the trial, and cheap enough for the allocation.
SHARES = 12


def lines_in_blocks(language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / "docs/tutorial.md").read_text(), re.S)
    return [line for block in blocks for line in block.splitlines()]


class Newcomer:
    """Types the tutorial's commands in their order, and skips none."""

    def __init__(self, desk):
        self.desk = desk
        self.commands = lines_in_blocks("sh")

    def types(self, start, instead=None):
        """Run the next command, which must begin with `start`. `instead` replaces words in it."""
        line = self.commands.pop(0)
        assert line.startswith(f"dutchbook {start}")
        words = [(instead or {}).get(word, word) for word in shlex.split(line)[1:]]
        if words[0] == "up":
            return self.desk.start(*words[1:]).output
        return self.desk.command(*words).stdout

    def writes_settings(self, **values):
        names = [line.partition("=")[0] for line in lines_in_blocks("dotenv")]
        (self.desk.home / ".env").write_text("".join(f"{name}={values[name]}\n" for name in names))

    def logs_in(self, browser):
        browser.get("/login/")
        login = {"username": self.desk.username, "password": self.desk.password}
        press(browser, "/login/", **login)


def press(browser, path, **fields):
    reply = browser.post(path, data=fields, headers={"X-CSRFToken": browser.cookies["csrftoken"]})
    assert not reply.is_error, reply.text


def listed(browser, path, **filters):
    return browser.get(f"/api/v1/{path}/", params=filters).raise_for_status().json()["results"]


def wait_for_event(browser, agent, kind, **filters):
    def find():
        return listed(browser, "events", agent=agent, kind=kind, **filters)

    return wait_for(find, f"{kind} of {agent}", pause=0.5)[0]


@pytest.mark.skipif(not shutil.which("redis-server"), reason="a live agent needs redis-server")
def test_the_tutorial_leads_from_the_demo_to_a_live_trade(exchange, tmp_path):
    rivals = exchange.markets.race(size=SHARES, minimum=SHARES)
    exchange.markets.add("Will the ferry run on Sunday?", bids={"0.46": 500}, asks={"0.47": 500})
    account = exchange.accounts.fund(WALLET, 50, approved=False)
    (key_file := tmp_path / "wallet.key").write_text(KEY)
    key_file.chmod(0o600)

    with (
        Webhook() as channel,
        ForkedDesk(tmp_path, POLY_POLL_INTERVAL_MS="3000", **exchange.environment) as desk,
        httpx.Client(base_url=desk.url, trust_env=False, timeout=60) as browser,
    ):
        you = Newcomer(desk)
        you.types("up")
        you.logs_in(browser)
        wait_for_event(browser, "demo", "trade.pending")
        assert "pending" in you.types("trades list")
        you.types("trades approve")
        wait_for_event(browser, "demo", "trade.filled")

        desk.stop()
        # These belong to the last step. Writing them now saves its restart.
        you.writes_settings(
            POLY_FUNDER_ADDRESS=WALLET,
            POLY_PRIVATE_KEY_FILE=key_file,
            POLY_RELAYER_API_KEY=RELAYER_KEY,
            DUTCHBOOK_ALERTS=channel.url,
        )
        you.types("up --feed polymarket")
        press(browser, "/alerts/test/")
        you.types("rules set")
        you.types("agents mode")

        you.types("record", {"12h": "3"})
        assert "Proposed" in you.types("backtest")
        assert (tmp_path / "backtest.html").exists()

        wait_for(lambda: channel.messages, "the test alert")
        you.types("wallet go-live")
        wait_for_event(browser, "live", "agent.approval_asked")
        request = re.search(r"wallet sign (\d+)", you.types("wallet show"))[1]
        you.types("wallet sign", {"REQUEST": request})
        trade = wait_for_event(browser, "live", "trade.pending")["trade_id"]
        you.types("doctor")
        assert "The trial passed" in you.types("wallet trial")

        assert "regatta" in you.types("trades list")
        you.types("trades approve", {"TRADE": trade})
        wait_for_event(browser, "live", "trade.filled", trade=trade)
        you.types("audit")

    assert [account.shares[rival.tokens[1]] for rival in rivals] == [millionths(SHARES)] * 3
    assert you.commands == []
