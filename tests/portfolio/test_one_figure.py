"""Whatever has happened, every report of an agent's profit gives the same figure.

`HISTORIES=300 pytest tests/portfolio/test_one_figure.py` tries many more than CI does.
"""

import os
from contextlib import contextmanager, suppress
from decimal import Decimal
from unittest.mock import patch

from django.core.management import call_command
from django.test import Client
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from agents.access import credentials
from agents.errors import Refused
from agents.execution import attention, kill_switch, syncing
from agents.models import CASH, Account, Holding, PaperBalance, Position, StoredRelation, Trade
from agents.money import ZERO, total
from agents.platform import locks
from agents.portfolio import adjustments, ledger, metrics, positions, statements
from agents.risk import pauses
from agents.strategy import cycles, hiring, manual_trades
from agents.venues.exits import Exit
from agents.venues.paper import PaperBroker
from dashboard.templatetags.figures import money, profit
from tests.bench import Bench
from tests.dashboard.api.conftest import Api
from tests.portfolio.test_accounts import exported, move_money

RIVALS = ("a", "b", "c")


class History:
    """Things that happen to a paper agent in one race. Each takes a number from 0 to 99 that varies it."""

    def __init__(self, bench):
        self.bench, self.paid_in, self.rewards = bench, Decimal(10_000), Decimal(0)
        for market in (*RIVALS, "outsider"):
            bench.list(market, "0.04", "0.06", event="race", neg_risk_group="race", fee_rate="0.0173")
        bench.watch()

    def open(self, number):
        self._quote(RIVALS, Decimal(400 + number) / 1000, size=Decimal(7777 + number) / 100)
        self._trade(manual_trades.open_markets, self.bench.agent, list(RIVALS))

    def open_in_part(self, number):
        with self._second_leg_finds(number):
            self.open(number)

    def open_both_sides(self, number):
        self.bench.price("a", {Decimal(600 + number) / 1000: 50}, {Decimal(500 - number) / 1000: 50})
        self._trade(manual_trades.open_markets, self.bench.agent, ["a"])

    def close(self, number, *part):
        self._quote(RIVALS, Decimal(280 + number) / 1000)
        self._trade(manual_trades.close, self._position(number), *part)

    def close_a_part(self, number):
        self.close(number, Decimal(10 + number * 8 // 10))

    def close_with_a_failed_leg(self, number):
        with self._second_leg_finds(number):
            self.close(number)

    def roll(self, number):
        self._quote(RIVALS, Decimal(260 + number) / 1000)
        self._trade(manual_trades.roll, self._position(number))

    def repair(self, number):
        self._quote(RIVALS, Decimal(350 + number) / 1000)
        for trade in self.bench.agent.trades.filter(status="needs_attention"):
            attention.choose(self.bench.admin, trade, ("keep", "unwind", "complete")[number % 3])

    def convert(self, _):
        agent = hiring.adjust(self.bench.admin, self.bench.agent, converts=True)
        cycles.propose_conversions(
            cycles.Cycle(agent, positions=list(agent.positions.open().with_holdings()))
        )

    def prices_move(self, number):
        self._quote(RIVALS, Decimal(50 + 9 * number) / 1000, size=Decimal(5 * number + 1))
        syncing.sync(self.bench.agent)

    def trust_changes(self, number):
        StoredRelation.objects.update(suspension="Its text has changed." * (number % 2))
        positions.recheck_proofs(self.bench.stored)

    def resolve(self, number):
        if market := next((key for key in RIVALS if not self.bench.feed.markets[key].closed), None):
            self.bench.resolve(market, ("0", "1", "0.5")[number % 3])
        syncing.sync(self.bench.agent)

    def redeem(self, _):
        manual_trades.redeem(self.bench.admin, self.bench.agent)

    def reward(self, number):
        amount = Decimal(number * 1237 + 1) / 100_000
        with locks.account(self.bench.agent) as agent:
            PaperBroker(agent, self.bench.feed).deposit(amount)
            ledger.post(agent, ledger.Kind.REWARD, [ledger.Move(Account.PROFIT, Account.FREE, amount)])
        self.rewards += amount

    def deposit(self, number):
        move_money(self.bench, number - 50)
        self.paid_in += number - 50

    def shares_leave(self, number):
        """As when they are sold elsewhere, and the difference is booked. They leave at cost."""
        holding = Holding.objects.held_by(self.bench.agent).filter(position=self._position(number)).first()
        if holding is None or self.bench.agent.trades.filter(status="needs_attention").exists():
            return
        shares, capital = min(Decimal(number + 1), holding.shares), self.bench.cash[Account.CAPITAL]
        with locks.account(self.bench.agent) as agent:
            PaperBroker(agent, self.bench.feed).carry_out(Exit("redeem", {holding.token: -shares}, ZERO))
            adjustments._withdraw_shares(agent, holding.token, shares, "Sold elsewhere")
        self.paid_in -= self.bench.cash[Account.CAPITAL] - capital

    def next_month(self, _):
        self.bench.time = statements.month_after(statements.month_of(self.bench.time))

    def take(self, step, number):
        """A step that the desk refuses is a step too. No pause or halt may cut the history short."""
        with suppress(Refused):
            getattr(self, step)(number)
        self.bench.work()
        pauses.clear(self.bench.admin, self.bench.agent)
        kill_switch.resume(self.bench.admin, self.bench.agent)
        self.bench.work()

    def _position(self, number):
        held = list(Position.objects.filter(closed_at=None).order_by("pk"))
        if not held:
            raise Refused("Nothing is held.")
        return held[number % len(held)]

    def _quote(self, markets, bid, size=1000):
        for market in markets:
            self.bench.price(market, {bid: size}, {bid + Decimal("0.011"): size})

    def _trade(self, request, *arguments):
        self.bench.approve(request(self.bench.admin, *arguments))

    @contextmanager
    def _second_leg_finds(self, shares):
        send, sent = PaperBroker.send, []

        def thinned(broker, order):
            sent.append(order)
            if len(sent) == 2:
                # With nothing allowed for a repair, every other such trade waits for a person.
                if shares % 2:
                    Trade.objects.filter(status="executing").update(repair_allowance=0)
                key = order.request.market.id
                self.bench.price(
                    key, *(dict.fromkeys(side, shares + 1) for side in self.bench.feed.prices[key])
                )
            return send(broker, order)

        with patch.object(PaperBroker, "send", thinned):
            yield


STEPS = [name for name in vars(History) if not name.startswith("_") and name != "take"]


def column(rows, name):
    return total(Decimal(row[name] or 0) for row in rows)


def check_the_books(history):
    agent = history.bench.agent
    now, held = metrics.of(agent), list(agent.positions.all())
    traded = total(trade.actual_profit or 0 for trade in agent.trades.all())
    assert traded == total(position.profit for position in held) == now.total_profit - history.rewards
    assert total(position.realised for position in held) == now.realised_profit - history.rewards
    # The paper venue keeps its own count of the cash.
    cash = PaperBalance.objects.get(asset=CASH).amount
    assert (
        cash + total(each.value for each in held) == now.portfolio_value == history.paid_in + now.total_profit
    )
    for position in held:
        shares = total(positions.shares_of(position).values())
        assert 0 <= position.value <= shares


def check_the_reports(history, client, api):
    bench = history.bench
    now, months = metrics.of(bench.agent), exported(bench, "statements")
    traded = now.total_profit - history.rewards
    assert (
        column(exported(bench, "trades"), "actual") == column(api.rows("trades"), "actual_profit") == traded
    )
    assert column(api.rows("positions"), "profit") == traded
    assert sum(column(months, line) for line in ("gains", "losses", "rewards")) == now.realised_profit
    assert column(months, "rewards") == now.rewards == history.rewards
    assert Decimal(months[-1]["closing"]) == now.portfolio_value - now.unrealised_profit
    postings = exported(bench, "ledger")
    assert -column((row for row in postings if row["account"] == "profit"), "amount") == now.realised_profit
    for month in statements.months(bench.agent):
        drawn, disposals = (
            statements.of(bench.agent, month),
            exported(bench, "disposals", month, statements.month_after(month)),
        )
        assert column(disposals, "gain") + drawn.rewards == drawn.profit
        assert column(exported(bench, "gains", month, statements.month_after(month)), "gain") == drawn.profit
    assert Decimal(api.rows("agents")[0]["metrics"]["total_profit"]) == now.total_profit

    client.force_login(bench.admin)
    overview = client.get("/overview/")
    assert f"<dt>Total profit</dt><dd>{profit(now.total_profit)}</dd>" in overview.text
    assert f"<dt>Portfolio value</dt><dd>{money(now.portfolio_value)}</dd>" in overview.text
    assert total(part["amount"] for part in overview.context["cash"]) == now.portfolio_value
    assert bench.audit() == []


def steps(text):
    return [(name, int(number or 0)) for name, _, number in (word.partition(":") for word in text.split())]


@settings(
    max_examples=int(os.environ.get("HISTORIES", "3")),
    derandomize="HISTORIES" not in os.environ,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 99)), min_size=3, max_size=12))
@example(steps("close_a_part:40 reward:7 next_month close:90 open:20 roll open:3 open_both_sides convert"))
@example(steps("open_in_part:31 prices_move:20 repair:1 trust_changes:1 close_a_part resolve:1 redeem"))
@example(steps("close_with_a_failed_leg:21 prices_move:50 repair shares_leave:9 resolve next_month redeem"))
def test_every_report_adds_up_to_the_same_profit(transactional_db, happenings):
    call_command("flush", interactive=False, verbosity=0, reset_sequences=False)
    with Bench() as bench:
        bench.hire()
        bench.rule(repair_allowance=12, min_profit=0)
        history, client = History(bench), Client()
        api = Api(credentials.issue_token(bench.admin, bench.admin, "test", "read")[1])
        for step in (("open", 50), *happenings):
            history.take(*step)
            check_the_books(history)
        assert bench.agent.positions.exists()
        check_the_reports(history, client, api)

        history.take("repair", 0)
        for market in bench.feed.markets:
            if not bench.feed.markets[market].closed:
                bench.resolve(market, 0)
        history.take("redeem", 0)
        check_the_books(history)
        assert metrics.of(bench.agent).unrealised_profit == 0 == bench.cash[Account.INVESTED]
