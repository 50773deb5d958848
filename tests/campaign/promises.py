"""What must hold however a basket went. The truth is the exchange's, never the desk's own sums."""

from decimal import Decimal

from agents.desk.accounting import ledger
from agents.models import CASH, AgentEvent, Fill, Order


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


def check_ledger(bench):
    """The ledger equals the exchange's books, to the millionth."""
    theirs = {CASH: bench.account.cash, **bench.account.shares}
    ours = {asset: amount.scaleb(6) for asset, amount in ledger.at_the_venue(bench.agent).items() if amount}
    assert ours == {asset: amount for asset, amount in theirs.items() if amount}
    assert bench.cash["reserved"] == 0


def check_hedge(bench, trade, rivals, spent):
    """NO shares that are uneven by enough to trade, and that can lose, have been put before a person."""
    held = [Decimal(bench.account.shares[rival.tokens[1]]).scaleb(-6) for rival in rivals]
    # At most one rival wins, and at worst it is the one that the most NO is held against.
    can_lose = sum(held) - max(held) < spent
    if can_lose and max(held) - min(held) >= 5:
        assert trade.position.warning, (held, spent)
        assert AgentEvent.objects.filter(trade=trade, level="alarm").exists()
        return True
    return False
