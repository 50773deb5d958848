"""Compares the ledger with the venue. Nothing opens while the venue holds less."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Max, Q

from agents import messages
from agents.messages.portfolio import Reconciliation
from agents.models import CASH, Agent, Holding, Order, TradeStatus
from agents.models.orders import UNSETTLED
from agents.models.trades import UNDER_WAY
from agents.money import plain
from agents.platform import clock, events, locks, venues
from agents.portfolio import ledger


class Comparison(NamedTuple):
    # The venue's balance less the ledger's, by asset.
    gaps: dict[str, Decimal]
    # The ledger's last entry when it was made.
    mark: int

    @property
    def stored(self) -> dict[str, str]:
        return {asset: plain(amount) for asset, amount in self.gaps.items()}

    def is_current(self, agent: Agent) -> bool:
        return _mark(agent) == self.mark


def publish(agent: Agent, found: Comparison) -> None:
    """Store a comparison on the agent, and log any change. Call it under the account's lock."""
    if agent.unreconciled:
        locks.update(agent, unreconciled=False)
    if found.stored == agent.differences:
        return
    was_short = agent.is_short
    locks.update(agent, differences=found.stored)
    if found.gaps:
        # A late fill would explain them, so the venue is asked about those orders at once.
        agent.trades.filter(orders__in=Order.objects.watched()).update(due_at=clock.now())
    details = messages.join(*describe(found.gaps))
    if agent.is_short:
        message = Reconciliation.SHORT(details=details)
        events.record(agent, "agent.halted", message, level=events.Level.ALARM)
    elif was_short:
        events.record(agent, "agent.resumed", Reconciliation.COVERED(details=details))
    else:
        events.record(agent, "agent.wallet", details or Reconciliation.AGREED())


def compare(agent: Agent) -> Comparison | None:
    """Compare the ledger with the venue, or return None while a trade is moving the balances."""
    if _mark(agent) is None:
        return None
    return compare_known(agent, venues.listed_tokens(agent))


def differences(agent: Agent) -> dict[str, Decimal] | None:
    found = compare(agent)
    return found.gaps if found else None


def describe(gaps: Mapping[str, Decimal]) -> list[str]:
    return [_describe(asset, gap) for asset, gap in gaps.items()]


def compare_known(agent: Agent, other_tokens: Iterable[str]) -> Comparison | None:
    mark = _mark(agent)
    if mark is None:
        return None
    expected = ledger.at_the_venue(agent)
    # An order that failed, or that a person declared void, may have filled after all.
    doubted = Order.objects.filter(trade__agent=agent).watched().values_list("token", flat=True)
    tokens = {*expected, *agent.differences, *doubted, *other_tokens} - {CASH}
    gaps = defaultdict(Decimal, venues.broker_of(agent).balances(sorted(tokens)))
    for asset, amount in expected.items():
        gaps[asset] -= amount
    found = Comparison({asset: gap for asset, gap in gaps.items() if gap}, mark)
    return found if found.is_current(agent) else None


def _describe(asset: str, gap: Decimal) -> str:
    code = Reconciliation.MORE if gap > 0 else Reconciliation.LESS
    return code(amount=abs(gap), asset=_name_of(asset))


def _name_of(asset: str) -> str:
    if asset == CASH:
        return Reconciliation.DOLLARS()
    if known := Holding.objects.filter(token=asset).select_related("market").first():
        return Reconciliation.SHARES(side=known.side.upper(), question=known.market.question)
    return Reconciliation.TOKEN(token=asset)


def _mark(agent: Agent) -> int | None:
    """The last entry's id, if the account is at rest."""
    moving = agent.trades.filter(status__in=UNDER_WAY)
    if agent.is_live:
        # A trade may wait for a person for days, and must not leave a real wallet unwatched meanwhile.
        unsettled = Order.objects.filter(UNSETTLED | Q(fills__estimated=True), trade__in=moving)
        moving = moving.filter(Q(status=TradeStatus.EXECUTING) | Q(orders__in=unsettled))
    if moving.exists():
        return None
    return agent.entries.aggregate(last=Max("pk"))["last"] or 0
