"""Processes are killed at the worst moment: the exchange has filled a leg, and the desk does not know.

The suite kills several at once. With KILL_EACH_PROCESS=1, each has a turn of its own.
"""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.exchange.accounts import millionths
from tests.exchange.relayer import RELAYER_KEY
from tests.exchange.signatures import DEPOSIT_WALLET
from tests.ops.cluster import Cluster
from tests.running_desk import PATIENCE_SECONDS, wait_for
from tests.venues.polymarket.trader import KEY, address_of

WALLET = address_of(KEY, DEPOSIT_WALLET)
SHARES = 20
AT_ONCE = [["orders-1", "orders-2", "web-1", "cycles-1"], ["redis", "postgresql"]]
# Each filled basket also brings a proposal to convert it, which is left waiting.
LIVE_OPENINGS = (
    "SELECT t.{} FROM agents_trade t JOIN agents_agent a ON a.id = agent_id"
    " WHERE funds = 'live' AND kind = 'open'"
)


@pytest.fixture
def cluster(tmp_path, postgres, exchange):
    wallet = {"POLY_FUNDER_ADDRESS": WALLET, "POLY_PRIVATE_KEY": KEY, "POLY_RELAYER_API_KEY": RELAYER_KEY}
    variables = {**exchange.environment, **wallet, "POLY_POLL_INTERVAL_MS": "2000"}
    with Cluster(tmp_path, postgres, **variables) as cluster:
        yield cluster


def test_killing_processes_loses_no_approved_trade_and_doubles_none(cluster, exchange):
    # The database goes first: a process that is still starting exits if it cannot reach it.
    each = [[name] for name in ("postgresql", *cluster.commands)]
    # The last turn kills nothing, and shows that the desk has recovered from the one before it.
    turns = [*(each + AT_ONCE if os.environ.get("KILL_EACH_PROCESS") else AT_ONCE), []]
    races = [exchange.markets.race(["0.32"] * 3, size=SHARES) for _ in turns]
    account = exchange.accounts.fund(WALLET, 10_000, approved=False)
    token = go_live(cluster)

    for victims, rivals in zip(turns, races, strict=True):
        trade = proposal(cluster, exchange, rivals)
        second_leg = HeldReply(exchange)
        assert approve_on_both_servers(cluster, trade, token) == [200, 409]
        assert second_leg.filled.wait(PATIENCE_SECONDS)
        for name in victims:
            cluster.kill(name)
        second_leg.released.set()
        for name in victims:
            cluster.start(name)
        assert ending(cluster, trade) == "filled", victims
        assert [account.shares[rival.tokens[1]] for rival in rivals] == [millionths(SHARES)] * 3, victims
        cluster.await_health()

    assert len(exchange.posted) == 3 * len(turns)
    assert cluster.column(LIVE_OPENINGS.format("status")) == ["filled"] * len(turns)
    assert cluster.shell.json("audit") == {
        "ok": True,
        "agents": ["load", "live"],
        "differences": [],
        "not_compared": [],
    }


def go_live(cluster):
    """Start everything, with a paper agent that trades the demo by itself beside the live one."""
    shell = cluster.shell
    shell.command("upgrade")
    for name in cluster.commands:
        cluster.start(name)
    shell.command("agents", "hire", "load", "--mode", "auto")
    shell.command(
        "wallet", "go-live", "live", "--allocation", 9000, "--confirm", "real money", "--without-alerts"
    )
    asked = "SELECT id FROM agents_walletrequest WHERE status = 'waiting'"
    shell.command("wallet", "sign", *wait_for(lambda: cluster.column(asked), "the approval request"))
    # Opening the account sets the starting limits, so they can be raised only afterwards.
    funded = "SELECT e.id FROM agents_agentevent e JOIN agents_agent a ON a.id = agent_id"
    wait_for(lambda: cluster.column(f"{funded} WHERE funds = 'live' AND kind = 'agent.funded'"), "the funds")
    shell.command("rules", "set", "max_exposure=1000", "--agent", "live")
    token = shell.json("users", "token", "admin", "--scope", "live")["token"]
    cluster.await_health()
    return token


def proposal(cluster, exchange, rivals):
    for rival in rivals:
        exchange.markets.reprice(rival, {"0.40": SHARES}, {"0.42": SHARES})
    pending = LIVE_OPENINGS.format("id") + " AND status = 'pending'"
    [trade] = wait_for(lambda: cluster.column(pending), "a proposal")
    return trade


def approve_on_both_servers(cluster, trade, token):
    def approve(url):
        headers = {"Authorization": f"Bearer {token}"}
        return cluster.status(f"{url}/api/v1/trades/{trade}/approve/", "POST", headers=headers, json={})

    with ThreadPoolExecutor() as pool:
        return sorted(pool.map(approve, cluster.urls))


def ending(cluster, trade):
    ended = f"SELECT status FROM agents_trade WHERE id = {trade} AND finished_at IS NOT NULL"
    return wait_for(lambda: cluster.column(ended), f"trade {trade} to end")[0]


class HeldReply:
    """Lets one order through, then fills the batch that follows and holds back its reply."""

    def __init__(self, exchange):
        self.filled, self.released = threading.Event(), threading.Event()
        exchange.faults.add("POST /orders", self.hold)

    async def hold(self, request, proceed):
        reply = await proceed()
        self.filled.set()
        await asyncio.to_thread(self.released.wait, PATIENCE_SECONDS)
        return reply
