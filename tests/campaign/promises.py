"""What must hold however a basket went. The truth is the exchange's, never the desk's own sums."""

from decimal import Decimal

from django.db.models import Sum

from agents.models import CASH, Account, AgentEvent, Fill, Order, Posting
from agents.portfolio import ledger


def check_orders(bench, arrived):
    """No order was sent twice, and none is unrecorded."""
    assert len({body["order"]["signature"] for body in arrived}) == len(arrived)
    assert len(arrived) <= Order.objects.count()
    assert {order_id for order_id, _ in bench.exchange.posted} <= set(
        Order.objects.values_list("hash", flat=True)
    )
    assert not [order for order in bench.exchange.engine.orders.values() if order.status == "LIVE"]
    booked = Fill.objects.exclude(status="failed").values_list("venue_id", "shares", "amount", "fee")
    settled = [trade for trade in bench.exchange.engine.trades if trade.status == "CONFIRMED"]
    assert sorted(booked) == sorted((trade.id, trade.shares, trade.dollars, trade.fee) for trade in settled)


def check_fills(bench, trade):
    """At any moment, each fill has been booked once, and the ledger holds what its status says."""
    postings = Posting.objects.filter(entry__trade=trade, entry__fill__isnull=False, account=Account.HELD)
    booked = dict(postings.values_list("entry__fill").annotate(Sum("amount")))
    first_bookings = postings.filter(entry__kind=ledger.Kind.FILL).values_list("entry__fill", flat=True)
    fills = list(Fill.objects.filter(order__trade=trade).select_related("order"))
    assert sorted(first_bookings) == [fill.pk for fill in fills]
    at_the_exchange = {each.id: each.status for each in bench.exchange.engine.trades}
    for fill in fills:
        shares = fill.shares if fill.order.is_buy else -fill.shares
        assert booked[fill.pk] == (0 if fill.status == "failed" else shares)
        assert fill.status != "confirmed" or at_the_exchange[fill.venue_id] == "CONFIRMED"


def check_signatures():
    assert not Order.objects.exclude(status__in=["unknown", "working"]).exclude(signed="").exists()


def check_reservation(bench, trade, most):
    """An approval has set aside its maximum cost and its repair allowance, within the exposure limit."""
    cash = bench.cash
    assert cash["reserved"] == trade.reserved == trade.max_cost + trade.repair_allowance
    assert cash["free"] >= 0
    assert most is None or cash["reserved"] + cash["invested"] <= most


def check_sureness(bench, position, rivals, spent, *, trusted):
    """A profit is called sure only while its relation is trusted, and the wallet's shares cover the cost."""
    position.refresh_from_db()
    held = held_of(bench, rivals)
    least = sum(held) - max(held) if trusted else 0
    assert position.guaranteed <= least
    if position.is_sure and not position.closed_at:
        assert trusted
        assert position.profit <= least - spent


def held_of(bench, rivals):
    return [Decimal(bench.account.shares[rival.tokens[1]]).scaleb(-6) for rival in rivals]


def check_ledger(bench):
    """The ledger equals the exchange's books, to the millionth."""
    theirs = {CASH: bench.account.cash, **bench.account.shares}
    ours = {asset: amount.scaleb(6) for asset, amount in ledger.at_the_venue(bench.agent).items() if amount}
    assert ours == {asset: amount for asset, amount in theirs.items() if amount}
    assert bench.cash["reserved"] == 0


def check_hedge(bench, trade, rivals, spent):
    """NO shares that are uneven by enough to trade, and that can lose, have been put before a person."""
    held = held_of(bench, rivals)
    # At most one rival wins, and at worst it is the one that the most NO is held against.
    can_lose = sum(held) - max(held) < spent
    if can_lose and max(held) - min(held) >= 5:
        assert trade.position.warning, (held, spent)
        assert AgentEvent.objects.filter(trade=trade, level="alarm").exists()
        return True
    return False
