"""Running a trial's rounds, and judging what came of them. The desk's own workers do the trading."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from django.contrib.auth.models import User

from agents.errors import Refused
from agents.execution import decisions, queue, statuses, syncing
from agents.execution.trade_terms import Quote
from agents.execution.wallet import funding, summary
from agents.marketdata import catalogue
from agents.messages.health import Upkeep
from agents.models import Agent, Fill, Operation, Position, Trade, TradeStatus
from agents.money import ZERO, dollars, plain, total
from agents.ops import audit, doctor
from agents.ops.doctor import Finding
from agents.ops.trial import planning
from agents.ops.trial.planning import Exit, Round
from agents.platform import clock, events, locks
from agents.portfolio import positions, reconciliation
from agents.risk import halts, pauses
from agents.strategy import manual_trades

DEFAULT_BUDGET = Decimal(5)
# In seconds: for a trade to finish, and for the Data API or the node to catch up with it.
TRADE_PATIENCE, LAG_PATIENCE = 300, 60
# The agent is kept out of a round's markets for this long at most, should the trial be cut short.
ROUND_LIFE = timedelta(minutes=15)
# The venue rounds the fee on each match.
FEE_ROUNDING = Decimal("0.0001")


def prepare(actor: User, agent: Agent, budget: Decimal) -> list[Round]:
    """The rounds that a trial would run now. It trades nothing."""
    funding.require_live_admin(actor, agent, "run a trial")
    funding.require_dollars(budget, "The budget")
    if obstacle := halts.why_not_opening(agent):
        raise Refused(f"{obstacle} A trial needs an agent that can trade: see `dutchbook wallet show`.")
    rounds = planning.plan(agent, budget)
    if not any(each.quote for each in rounds):
        raise Refused(
            f"No market in the catalogue of {agent.feed} allows a trial for {dollars(budget)}. "
            "If the desk has just started, give it a few minutes to read the catalogue."
        )
    return rounds


class Trial:
    """One run. `pause` is given seconds, and lets the workers get on meanwhile."""

    def __init__(
        self, actor: User, agent: Agent, budget: Decimal, pause: Callable[[float], None] = time.sleep
    ) -> None:
        funding.require_live_admin(actor, agent, "run a trial")
        self.actor, self.agent, self.budget, self.pause = actor, agent, budget, pause
        self.trades: list[Trade] = []

    def run(self, rounds: Sequence[Round]) -> Iterator[Finding]:
        """Each check as it ends. After the first that fails, nothing more is traded."""
        events.record(self.agent, "agent.wallet", Upkeep.TRIAL_STARTED(actor=self.actor), actor=self.actor)
        examined = list(doctor.examine(self.actor, self.pause))
        yield from examined
        if any(finding.status == "failed" for finding in examined):
            return
        for finding in self._trading_checks(rounds):
            yield finding
            if finding.status == "failed":
                break
        if self.trades:
            yield from doctor.trying("history", self._history(), "warning")
            yield from doctor.trying("audit", self._audit())

    def _trading_checks(self, rounds: Sequence[Round]) -> Iterator[Finding]:
        for planned in rounds:
            yield from doctor.trying(str(planned), self._round(planned))
        yield from doctor.trying("fees", self._fees())
        yield from doctor.trying("redeem", self._redeem())

    def _round(self, planned: Round) -> Iterator[Finding]:
        now = planning.price_again(self.agent, planned)
        if now.quote is None or now.loss > self.budget:
            fix = "Run the trial again later, or with a larger --budget."
            yield Finding(str(now), "skipped", "No market allows it within the budget.", fix)
            return
        self.budget -= now.loss
        rows = catalogue.rows(self.agent.feed, now.quote.basket.markets)
        # Otherwise the agent could merge the round's shares first.
        with locks.account(self.agent):
            for purpose in Trade.Purpose:
                ends_at = clock.now() + ROUND_LIFE
                pauses.pause(self.agent, rows.values(), Upkeep.TRIAL_HERE(), ends_at, purpose)
        found = self._trade(now.quote, now.exit)
        # This also lifts the pause that follows any loss, since this one was meant.
        pauses.clear(self.actor, self.agent, rows)
        yield Finding(str(now), "ok", found)

    def _trade(self, quote: Quote, way_out: Exit) -> str:
        """Buy the basket and turn it back into cash. Returns what that came to."""
        origin = queue.Origin(Upkeep.TRIAL_TRADE(actor=self.actor), self.actor)
        opening = self._finish(queue.opening(self.agent, quote, origin))
        position = Position.objects.get(trades=opening)
        if way_out is Exit.SELL:
            ending = self._finish(manual_trades.close(self.actor, position))
        else:
            ending = self._finish(queue.redemption(self.agent, quote.basket.markets, origin, position))
            if not ending.operations.filter(kind=way_out, status=Operation.Status.BOOKED).exists():
                raise Refused(f"{ending} ended without a {way_out}. {ending.status_reason}")
        position.refresh_from_db()
        paid = -total(fill.cash for fill in _fills([opening]))
        back = paid - position.invested + position.realised
        found = f"{opening} bought for {dollars(paid)}, and {ending} brought {dollars(back)} back."
        left = "" if position.closed_at else f" Position {position.pk} keeps the shares that are left."
        return found + left

    def _finish(self, trade: Trade) -> Trade:
        """Approve the trade, and wait for it. Raises Refused unless it filled as it was planned."""
        self.trades.append(trade)
        if trade.status == TradeStatus.PENDING:
            try:
                decisions.approve(self.actor, trade)
            except Refused:
                decisions.cancel(self.actor, trade, Upkeep.TRIAL_UNAPPROVED())
                raise

        def has_ended() -> bool:
            trade.refresh_from_db()
            return trade.is_finished or trade.status == TradeStatus.NEEDS_ATTENTION

        self._wait(has_ended, TRADE_PATIENCE)
        if trade.status != TradeStatus.FILLED or trade.repairs:
            refusals = trade.orders.exclude(status_reason="").values_list("status_reason", flat=True)
            said = " ".join(dict.fromkeys(each for each in refusals if each not in trade.status_reason))
            raise Refused(f"{statuses.describe(trade)} {said}".strip())
        return trade

    def _fees(self) -> Iterator[Finding]:
        if not self._wait(lambda: not any(fill.estimated for fill in _fills(self.trades)), LAG_PATIENCE):
            raise Refused("The node has given no receipt for some fills. Check POLY_RPC_URL.")
        fills = _fills(self.trades)
        priced = {
            fill: fill.order.market.market.fees.fee(fill.shares, fill.amount / fill.shares) for fill in fills
        }
        found = (
            f"Charged {plain(total(fill.fee for fill in fills))}, priced at {plain(total(priced.values()))}."
        )
        if any(fill.fee > fee + FEE_ROUNDING for fill, fee in priced.items()):
            yield Finding("fees", "failed", found, "Profits would be overstated. Do not trade these markets.")
        elif any(priced.values()):
            yield Finding("fees", "ok", found)
        else:
            yield Finding("fees", "skipped", "None of the trial's markets has a fee.")

    def _redeem(self) -> Iterator[Finding]:
        """Redeem whatever the agent holds that has resolved, as no market resolves on demand."""
        positions.refresh_markets(self.agent)
        if positions.resolved(self.agent) - pauses.busy(self.agent).keys():
            self._finish(manual_trades.redeem(self.actor, self.agent))
        booked = Operation.objects.filter(trade__agent=self.agent, status=Operation.Status.BOOKED)
        if last := booked.filter(kind=Operation.Kind.REDEEM, cash__gt=ZERO).last():
            yield Finding("redeem", "ok", f"{last.trade} redeemed shares for {dollars(last.cash)}.")
        else:
            fix = "Run the trial again once a market that the agent holds has resolved."
            yield Finding("redeem", "skipped", "Nothing that the agent holds has paid out yet.", fix)

    def _history(self) -> Iterator[Finding]:
        unlisted = {fill.transaction.lower() for fill in _fills(self.trades)}

        def are_listed() -> bool:
            moves, _ = summary.history(self.agent.wallet_address)
            unlisted.difference_update(move.transaction.lower() for move in moves)
            return not unlisted

        if unlisted and self._wait(are_listed, LAG_PATIENCE):
            yield Finding("history", "ok", "The Data API lists every fill under its transaction.")
        elif unlisted:
            found = f"The Data API does not list {len(unlisted)} of the fills' transactions."
            yield Finding("history", "warning", found, "The history will call those fills external.")

    def _audit(self) -> Iterator[Finding]:
        self._wait(lambda: reconciliation.compare(self.agent) is not None, LAG_PATIENCE)
        # A reward may have come meanwhile.
        syncing.reconcile(self.agent)
        found = audit.run(self.agent)
        if found.differences or found.not_compared:
            raise Refused(" ".join([*found.differences, found.not_compared]).strip())
        yield Finding("audit", "ok", "The ledger agrees with the chain, to the millionth.")

    def _wait(self, is_over: Callable[[], bool], seconds: int) -> bool:
        for _ in range(seconds):
            if is_over():
                return True
            self.pause(1)
        return is_over()


def _fills(trades: Sequence[Trade]) -> list[Fill]:
    fills = Fill.objects.filter(order__trade__in=trades).select_related("order__market")
    return [fill for fill in fills if fill.stands]
