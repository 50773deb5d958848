"""How much an agent may still put into a basket. Read under the account's lock, the answer is binding."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from functools import cached_property
from typing import NamedTuple

from django.db.models import F, Sum

from agents.markets.market import Market
from agents.messages.risk import Limit
from agents.models import Account, Agent, LedgerEntry, Posting, Trade
from agents.money import CENT, ZERO, total
from agents.platform import clock
from agents.portfolio import ledger
from agents.risk.rulebook import RuleValues


class Headroom(NamedTuple):
    """The most that a basket may cost, beside its repair allowance, and the limit that says so."""

    amount: Decimal
    limit: str


@dataclass(frozen=True)
class AccountState:
    """An account's commitments at one moment. Holdings count at their cost."""

    agent: Agent
    free: Decimal
    reserved: Decimal
    invested: Decimal
    # A trade whose own reservation is left out, because the question is whether it still fits.
    without: Trade | None = None

    def headroom(self, values: RuleValues, markets: Iterable[Market], *, repair: Decimal) -> Headroom:
        amount, limit = min(self._headrooms(values, {market.event.id for market in markets}, repair))
        return Headroom(max(amount, ZERO).quantize(CENT, ROUND_FLOOR), limit)

    def _headrooms(self, values: RuleValues, events: set[str], repair: Decimal) -> Iterator[Headroom]:
        committed = self.reserved + self.invested
        yield Headroom(self.free - values.cash_reserve - repair, Limit.FREE_CASH())
        if values.max_trade is not None:
            yield Headroom(values.max_trade, Limit.TRADE(amount=values.max_trade))
        if (share := values.max_portfolio_share) is not None:
            yield Headroom((self.free + committed) * share / 100, Limit.PORTFOLIO_SHARE(share=share))
        if (most := values.max_exposure) is not None:
            yield Headroom(most - committed - repair, Limit.EXPOSURE(amount=most))
        if (most := values.max_event_exposure) is not None:
            fullest = max((self.by_event.get(event, ZERO) for event in events), default=ZERO)
            yield Headroom(most - fullest - repair, Limit.EVENT(amount=most))
        if (most := values.max_daily_loss) is not None and self.loss_today > 0 and self.loss_today >= most:
            yield Headroom(ZERO, Limit.DAILY_LOSS(amount=most))
        if self.agent.allowance is not None:
            yield Headroom(self.agent.allowance - self.reserved - repair, Limit.ALLOWANCE())

    @cached_property
    def by_event(self) -> dict[str, Decimal]:
        return _by_event(self.agent, self.without)

    @cached_property
    def loss_today(self) -> Decimal:
        return _loss_today(self.agent)


def account_state(agent: Agent, *, without: Trade | None = None) -> AccountState:
    cash, own = ledger.cash(agent), without.reserved if without else ZERO
    return AccountState(
        agent, cash[Account.FREE] + own, cash[Account.RESERVED] - own, cash[Account.INVESTED], without
    )


def _by_event(agent: Agent, without: Trade | None) -> dict[str, Decimal]:
    """Sum the exposure in each event. A basket across two events counts in full against both."""
    positions = agent.positions.open()
    trades = agent.trades.unfinished().filter(reserved__gt=0)
    trades = trades.exclude(pk=without.pk) if without else trades
    amounts: defaultdict[str, Decimal] = defaultdict(Decimal)
    for _, event, amount in (
        *positions.values_list("pk", "holdings__market__event_id", "invested").distinct(),
        *trades.values_list("pk", "markets__event_id", "reserved").distinct(),
    ):
        amounts[event or ""] += amount
    return amounts


def _loss_today(agent: Agent) -> Decimal:
    """What was realised since midnight, and what unhedged positions would lose if sold at their bids."""
    midnight = clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
    entries = LedgerEntry.objects.filter(
        agent=agent, kind=LedgerEntry.Kind.REALISATION, created_at__gte=midnight
    )
    postings = Posting.objects.filter(entry__in=entries, account=Account.PROFIT)
    losing = agent.positions.open().filter(profit__lt=F("realised")).values_list("realised", "profit")
    unrealised = total(realised - profit for realised, profit in losing)
    return (postings.aggregate(loss=Sum("amount"))["loss"] or ZERO) + unrealised
