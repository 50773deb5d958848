"""Real money moves only for someone who has shown a second factor, whichever entry point they use."""

from decimal import Decimal
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from agents.access import credentials, people
from agents.access.permissions import Role
from agents.errors import Forbidden, Refused
from agents.execution import attention, decisions, kill_switch
from agents.marketdata import confirmation, trust
from agents.models import Agent, Trade
from agents.strategy import hiring, manual_trades, resizing
from tests.dashboard.authenticator import enrol


@pytest.fixture
def trade(bench):
    """A pending trade of an agent whose funds count as live. Nothing executes it."""
    bench.race()
    bench.cycle()
    Agent.objects.update(funds="live")
    return Trade.objects.get()


@pytest.fixture
def unverified(bench):
    return User.objects.get(pk=bench.admin.pk)


def status_of(trade):
    return Trade.objects.get(pk=trade.pk).status


NEED_IT = {
    "approving": lambda user, trade: decisions.approve(user, trade),
    "resizing": lambda user, trade: resizing.resize(user, trade, Decimal(20)),
    "queueing": lambda user, trade: manual_trades.open_markets(user, trade.agent, ["race-a", "race-b"]),
    "redeeming": lambda user, trade: manual_trades.redeem(user, trade.agent),
    "repairing": lambda user, trade: attention.choose(user, trade, "complete"),
    "switching to AUTO": lambda user, trade: hiring.adjust(user, trade.agent, mode="auto"),
    "going live": lambda user, trade: hiring.hire(
        user, "real", "polymarket", funds="live", without_alerts=True
    ),
    "resuming the agent": lambda user, trade: kill_switch.resume(user, trade.agent),
    "resuming the desk": lambda user, trade: kill_switch.resume(user),
    "confirming a relation": lambda user, trade: confirmation.confirm(
        user, trade.agent.feed, trade.basket.relations[0]
    ),
    "inviting": lambda user, trade: people.invite(user, "second", Role.ADMIN),
}
STOP_MONEY = {
    "rejecting": lambda user, trade: decisions.reject(user, trade),
    "canceling": lambda user, trade: decisions.cancel(user, trade),
    "halting the agent": lambda user, trade: kill_switch.halt(user, trade.agent),
    "halting the desk": lambda user, trade: kill_switch.halt(user),
    "distrusting a relation": lambda user, trade: trust.distrust(user, trade.agent.feed.relations.get()),
}


@pytest.mark.parametrize("act", NEED_IT)
def test_the_desk_refuses_without_a_second_factor(trade, unverified, act):
    with pytest.raises(Forbidden, match="needs a second factor"):
        NEED_IT[act](unverified, trade)


@pytest.mark.parametrize("act", STOP_MONEY)
def test_stopping_needs_none(bench, trade, unverified, act):
    STOP_MONEY[act](unverified, trade)
    with pytest.raises(Refused):
        decisions.approve(bench.admin, trade)


def test_a_browser_approves_once_it_has_given_a_code(trade, unverified, client):
    terms = {"terms": f"{trade.pk}:1"}
    client.force_login(unverified)
    assert client.post("/inbox/approve/", terms).status_code == 403

    app = enrol(unverified)
    unverified.set_password("a long enough phrase")
    unverified.save()
    client.post("/login/", {"username": "admin", "password": "a long enough phrase"})
    client.post("/login/code/", {"code": app.code()})
    client.post("/inbox/approve/", terms)
    assert status_of(trade) == "approved"


@pytest.mark.parametrize(
    ("scope", "status"), [("read", "pending"), ("write", "pending"), ("live", "approved")]
)
def test_only_a_live_token_approves(trade, bench, scope, status):
    enrol(bench.admin)
    _, secret = credentials.issue_token(bench.admin, bench.admin, "bot", scope)
    Client().generic(
        "POST", f"/api/v1/trades/{trade.pk}/approve/", headers={"Authorization": f"Token {secret}"}
    )
    assert status_of(trade) == status


def test_a_shell_on_the_server_counts_as_verified(trade):
    call_command("trades", "approve", str(trade.pk), stdout=StringIO())
    assert status_of(trade) == "approved"
