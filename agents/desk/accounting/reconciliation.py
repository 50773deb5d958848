"""Holding the ledger against the venue. Nothing opens while the venue holds less."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Max, Q

from agents.desk import clock, events, locks, venues
from agents.desk.accounting import ledger, metrics, payouts, positions, rewards, valuation
from agents.desk.sending import orders
from agents.desk.trading import statuses
from agents.models import CASH, Agent, Holding, Order, Trade, TradeStatus
from agents.models.trades import UNDER_WAY, WAITING
from agents.money import ZERO, dollars, plain, total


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


def sync(agent: Agent) -> None:
    """Compare all balances with the venue's, refresh the held markets, and value the positions."""
    if agent.entries.exists():
        reconcile(agent)
    positions.refresh_markets(agent)
    tradable = (market for market in positions.markets_held(agent).values() if market.tradable)
    valuation.revalue(positions.open_positions(agent), venues.fresh_books(agent, tradable))
    metrics.record_valuation(agent)


def glance(agent: Agent) -> None:
    """Look only at the assets that the ledger knows, and further only if one of them is out."""
    found = _compare(agent, ())
    if found and (found.gaps or agent.differences):
        reconcile(agent)


def reconcile(agent: Agent) -> None:
    found = compare(agent)
    if found and _recognise_redemptions(agent, found):
        found = compare(agent)
    if found and _recognise_rewards(agent, found):
        found = compare(agent)
    if found:
        with locks.account(agent) as agent:
            if found.is_current(agent):
                publish(agent, found)


def publish(agent: Agent, found: Comparison) -> None:
    """Call it under the account's lock."""
    if agent.unreconciled:
        locks.update(agent, unreconciled=False)
    if found.stored == agent.differences:
        return
    was_short = agent.is_short
    locks.update(agent, differences=found.stored)
    if found.gaps:
        # A late fill would explain them, so the venue is asked about those orders at once.
        agent.trades.filter(orders__in=Order.objects.watched()).update(due_at=clock.now())
    details = " ".join(describe(found.gaps))
    if agent.is_short:
        message = f"The venue holds less than the ledger says, so nothing will open. {details}"
        events.record(agent, "agent.halted", message, level=events.Level.ALARM)
    elif was_short:
        events.record(
            agent, "agent.resumed", f"The venue holds all that the ledger says again. {details}".strip()
        )
    else:
        events.record(agent, "agent.wallet", details or "The venue and the ledger agree again.")


def compare(agent: Agent) -> Comparison | None:
    """None while a trade is moving the balances."""
    if _mark(agent) is None:
        return None
    return _compare(agent, venues.listed_tokens(agent))


def differences(agent: Agent) -> dict[str, Decimal] | None:
    found = compare(agent)
    return found.gaps if found else None


def describe(gaps: Mapping[str, Decimal]) -> list[str]:
    return [_describe(asset, gap) for asset, gap in gaps.items()]


def _compare(agent: Agent, other_tokens: Iterable[str]) -> Comparison | None:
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


def _recognise_redemptions(agent: Agent, found: Comparison) -> bool:
    """Shares of a resolved market are gone, and their payout has come: nobody need book that."""
    markets = positions.markets_held(agent).values() if found.gaps else ()
    redeemed = [each for market in markets for each in payouts.find_redeemed(agent, market, found.gaps)]
    paid = total(each.cash for each in redeemed)
    if not redeemed or found.gaps.get(CASH, ZERO) < paid:
        return False
    with locks.account(agent) as agent:
        if found.is_current(agent):
            message = (
                f"Resolved shares were redeemed outside the desk, for {dollars(paid)}. That is now booked."
            )
            events.record(agent, "position.redeemed", message)
            for each in redeemed:
                payouts.book_redeemed(agent, each)
            for trade in agent.trades.filter(kind=Trade.Kind.REDEEM, status__in=WAITING):
                if not positions.held(agent).filter(market__trades=trade).exists():
                    statuses.move(trade, TradeStatus.CANCELED, "Its shares have been redeemed already.")
    return True


def _recognise_rewards(agent: Agent, found: Comparison) -> bool:
    if paid := rewards.unbooked(agent, found.gaps.get(CASH, ZERO)):
        with locks.account(agent) as agent:
            if found.is_current(agent):
                rewards.book(agent, paid)
    return bool(paid)


def _describe(asset: str, gap: Decimal) -> str:
    what = "dollars"
    if asset != CASH:
        known = Holding.objects.filter(token=asset).select_related("market").first()
        what = (
            f'{known.side.upper()} shares of "{known.market.question}"'
            if known
            else f"shares of token {asset}"
        )
    return f"The venue has {plain(abs(gap))} {what} {'more' if gap > 0 else 'less'} than the ledger."


def _mark(agent: Agent) -> int | None:
    """The last entry's id, if the account is at rest."""
    moving = agent.trades.filter(status__in=UNDER_WAY)
    if agent.is_live:
        # A trade may wait for a person for days, and must not leave a real wallet unwatched meanwhile.
        unsettled = Order.objects.filter(orders.UNSETTLED | Q(fills__estimated=True), trade__in=moving)
        moving = moving.filter(Q(status=TradeStatus.EXECUTING) | Q(orders__in=unsettled))
    if moving.exists():
        return None
    return agent.entries.aggregate(last=Max("pk"))["last"] or 0
