from collections import Counter
from contextlib import suppress
from decimal import Decimal
from random import Random
from unittest import mock

import pytest

from agents import tasks
from agents.arbitrage.solver import best_basket
from agents.errors import Refused
from agents.execution import attention, decisions, kill_switch, orders
from agents.marketdata import catalogue, relations
from agents.marketdata.handover import Window
from agents.models import Agent, Order, Rule, Trade
from agents.money import CENT
from agents.platform import checkpoints, locks, venues
from agents.risk.net_edge import RuledOut
from agents.strategy import lifecycle, manual_trades
from agents.venues.polymarket import user_stream
from tests.campaign import promises
from tests.campaign.meddling import Meddling
from tests.campaign.user_events import UserEvents
from tests.campaign.worker import Worker, elsewhere
from tests.exchange.chaos import Chaos

MOST_TURNS = 150
# A plain basket takes about this many commits and sends, for each of its legs.
STEPS_A_LEG = 5
LEVELS = (0.3, 1, 1, 1.5)
HANDS_ON = ("trade.voided", "trade.executing")


class Campaign:
    """Baskets one after another on one live agent, with a person who sees to whatever needs attention."""

    def __init__(self, bench, seed):
        self.bench, self.admin = bench, bench.admin
        self.random = Random(seed)
        self.worker = Worker(bench)
        self.chaos = Chaos(bench.exchange, self.random)
        self.counts = Counter()
        self.events = UserEvents(bench, self.random, self.counts)
        self.worker.before_reply = self._maybe_hear
        bench.start_executor()

    def run(self, baskets):
        self.bench.stack.enter_context(mock.patch.dict(user_stream._streams, self.events.streams))
        # The desk declines a few, the more so as it learns how often legs fail here.
        races = [self._list_race() for _ in range(baskets + baskets // 2)]
        self.decoy = self._list_race(spread=CENT, edge=(300, 300))
        self.bench.watch()
        self.bench.queued.clear()
        while self.counts["baskets"] < baskets:
            self.rivals, self.trusted, cash = races.pop(), True, self.bench.account.cash
            self.worker.work()
            if trade := self._take_window() if self.random.random() < 0.5 else self._queue_and_approve():
                self._trade(trade, cash)
            else:
                self.counts["baskets declined"] += 1
        assert self.bench.audit() == []
        return self.counts + Counter({f"fault: {name}": n for name, n in self.chaos.injected.items()})

    def _list_race(self, spread=None, edge=(170, 280)):
        """Rivals whose bids add up to more than a dollar, by a number of thousandths within `edge`."""
        random, markets = self.random, self.bench.exchange.markets
        count, tick = random.choice((2, 2, 3, 3, 4, 5)), Decimal(random.choice(("0.01", "0.001")))
        bids = [(Decimal(1000 + random.randint(*edge)) / 1000 / count).quantize(tick) for _ in range(count)]
        version, fee_rate = random.choice(("v1", "v2")), random.choice(("0", "0.04", "0.07"))
        rivals = markets.race(bids, version=version, fee_rate=fee_rate, tick=tick)
        for rival, bid in zip(rivals, bids, strict=True):
            size = Decimal(random.randint(1500, 6000)) / 100
            ask = bid + (spread or random.choice((1, 1, 2)) * CENT)
            markets.reprice(rival, {bid: size, bid - tick: 40}, {ask: size, ask + tick: 300})
        return rivals

    def _take_window(self):
        """The executor is told of the race, with the agent in AUTO, and goes as far as it can."""
        bench, known = self.bench, Trade.objects.count()
        agent, ids = Agent.objects.filter(pk=bench.agent.pk), [rival.id for rival in self.rivals]
        lifecycle.check_allowances(agent.get(), "cycle")
        markets = catalogue.markets(bench.stored, ids)
        books = venues.fresh_books(bench.agent, markets.values())
        basket = best_basket(relations.group_around(bench.stored, ids), markets, books)
        agent.update(mode="auto")
        Rule.objects.update(max_trade=self.random.randint(40, 150))
        bench.executor.warm_up()
        self._plan_mishaps()
        self.chaos.begin(self.random.choice(LEVELS))
        bench.executor.handle(Window(bench.stored.pk, ids[0], basket, books, bench.time))
        self.worker.run(bench.queued.pop()[1]["work"])
        agent.update(mode="oversight")
        Rule.objects.update(max_trade=None)
        if Trade.objects.count() == known:
            self.worker.mishaps.clear()
            self.chaos.end()
            return None
        self.counts["baskets that the executor took from a window"] += 1
        return Trade.objects.latest("pk")

    def _queue_and_approve(self):
        try:
            trade = self._queue(self.rivals)
        except RuledOut:
            return None
        return self._approve(trade)

    def _trade(self, trade, cash):
        bench, rivals = self.bench, self.rivals
        bound = trade.max_cost + trade.repair_allowance
        self._see_through(trade)
        spent = Decimal(cash - bench.account.cash).scaleb(-6)
        if not trade.events.filter(kind__in=("trade.needs_attention", "trade.late_fill")).exists():
            assert spent <= bound
        self.counts["baskets"] += 1
        if not trade.position:
            return
        if self.trusted:
            self.counts["unhedged, and flagged"] += promises.check_hedge(bench, trade, rivals, spent)
        promises.check_sureness(bench, trade.position, rivals, spent, trusted=self.trusted)
        if close := self._close(trade):
            self._see_through(self._approve(close))
            spent = Decimal(cash - bench.account.cash).scaleb(-6)
            promises.check_sureness(bench, trade.position, rivals, spent, trusted=self.trusted)

    def _queue(self, rivals):
        budget = Decimal(self.random.randint(40, 150))
        return manual_trades.open_markets(
            self.admin, self.bench.agent, [rival.id for rival in rivals], budget
        )

    def _close(self, opening):
        """The sale of spare shares that the desk proposes after a late fill, or at times a person's."""
        if proposed := opening.position.trades.filter(status="pending").first():
            self.counts["sales of spare shares proposed"] += 1
            return proposed
        if opening.status == "filled" and self.random.random() < 0.25:
            with suppress(Refused):
                return manual_trades.close(
                    self.admin, opening.position, Decimal(self.random.choice((40, 100)))
                )
        return None

    def _see_through(self, trade):
        for turn in range(MOST_TURNS):
            self._spoil_queue(trade)
            self.chaos.stir()
            self._maybe_hear()
            self.worker.wait(min(1 + turn**3, 100))
            trade.refresh_from_db()
            promises.check_fills(self.bench, trade)
            if trade.is_finished:
                break
            if trade.status == "needs_attention":
                self._attend(trade)
        assert trade.is_finished, f"{trade} is stuck at {trade.status}: {trade.status_reason}"
        self.trusted &= self.meddling.distrusted_after is None
        self.meddling.check(trade)
        self._let_the_dust_settle(trade)
        self._count(trade)
        promises.check_fills(self.bench, trade)
        promises.check_orders(self.bench, self.chaos.arrived)
        promises.check_ledger(self.bench)
        promises.check_signatures()

    def _approve(self, trade):
        self.worker.work()
        self._plan_mishaps()
        most = None
        if trade.is_opening and self.random.random() < 0.1:
            most = self._approve_in_a_race(trade)
        else:
            decisions.approve(self.admin, trade)
        if trade.is_opening:
            trade.refresh_from_db()
            promises.check_reservation(self.bench, trade, most)
        self.chaos.begin(self.random.choice(LEVELS))
        return trade

    def _approve_in_a_race(self, trade):
        """Approve it just as another approval reaches for the lock, with room for only one of the two."""
        rival, lock = self._queue(self.decoy), locks.trade
        needs = [each.max_cost + each.repair_allowance for each in (trade, rival)]
        most = self.bench.cash["invested"] + sum(needs) - CENT
        Rule.objects.update(max_exposure=most)

        def overtaken(stale):
            if stale == rival:
                elsewhere(lambda: decisions.approve(self.admin, trade))
            return lock(stale)

        with mock.patch.object(locks, "trade", overtaken), pytest.raises(Refused, match="exposure limit"):
            decisions.approve(self.admin, rival)
        decisions.reject(self.admin, rival)
        Rule.objects.update(max_exposure=None)
        self.counts["fault: approvals raced for a limit"] += 1
        return most

    def _plan_mishaps(self):
        self.meddling = Meddling(self.bench)
        worker, meddling = self.worker, self.meddling
        worker.steps.clear()
        weights = {
            worker.die: 16,
            worker.freeze: 4,
            worker.twin: 4,
            meddling.distrust: 1.5,
            meddling.halt_by_a_person: 1,
            meddling.halt_by_the_desk: 1,
        }
        for mishap in self.random.choices(list(weights), list(weights.values()), k=2):
            worker.mishaps[self.random.randint(1, STEPS_A_LEG * len(self.rivals) + 10)] = self._counted(
                mishap
            )

    def _counted(self, mishap):
        def counted():
            self.counts[f"mishap: {mishap.__name__}, at {self.worker.steps[-1]}"] += 1
            mishap()

        return counted

    def _maybe_hear(self):
        if self.random.random() < 0.5:
            elsewhere(self.events.deliver)

    def _spoil_queue(self, trade):
        queued, draw = self.bench.queued, self.random.random()
        if draw < 0.15 and queued:
            queued.clear()
            self.counts["fault: queue flushed"] += 1
        elif draw < 0.35:
            queued.extend([("run_trade", {"trade_id": trade.pk})] * 2)
            self.counts["fault: duplicate task"] += 1
        elif draw < 0.45:
            checkpoints.saver().delete_thread(f"trade-{trade.pk}")
            self.counts["fault: checkpoint lost"] += 1

    def _attend(self, trade):
        situation, draw = attention.situation_of(trade), self.random.random()
        if situation.unsettled_orders and draw < 0.2:
            self.chaos.deliver_held_back()
        elif situation.unsettled_orders and draw < 0.7:
            for order in orders.overdue().filter(trade=trade):
                orders.declare_void(self.admin, order)
        elif situation.choices and (not situation.resumes or draw < 0.1):
            self.meddling.choose(trade, self.random.choice(situation.choices).name)

    def _let_the_dust_settle(self, trade):
        """Whatever a person gave up on now happens after all, and the desk has ten minutes to notice."""
        self.worker.mishaps.clear()
        self.chaos.end()
        self.worker.wait(600)
        tasks.recheck()
        trade.refresh_from_db()
        self.bench.agent.refresh_from_db()
        if self.bench.agent.halt_reason:
            assert self.meddling.halted or trade.events.filter(kind="trade.late_fill").exists()
            kill_switch.resume(self.admin, self.bench.agent)
            self.bench.agent.refresh_from_db()

    def _count(self, trade):
        kinds = set(trade.events.values_list("kind", flat=True))
        how = (
            "with a person"
            if trade.events.exclude(actor=None).filter(kind__in=HANDS_ON).exists()
            else "alone"
        )
        self.counts[f"{trade.kind}: {trade.status}, {how}"] += 1
        self.counts["trades repaired"] += "trade.repairing" in kinds
        self.counts["trades with a late fill"] += "trade.late_fill" in kinds
        self.counts["orders"] += Order.objects.filter(trade=trade).count()
