"""What became of an order, from the venue's record of it and of its trades."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from polymarket import ClobTrade, OpenOrder, RequestRejectedError, SecureClient
from polymarket._internal.actions.account import build_get_order_request, parse_open_order

from agents.money import MILLIONTH
from agents.venues.broker import NOTHING_OFFERED, FillReport, OrderReport, OrderRequest, SignedOrder
from agents.venues.polymarket import receipts, sdk, signing

# The venue's records round sizes, to hundredths at worst.
ROUNDING = Decimal("0.01")
# How far this machine's clock may run ahead of the venue's.
CLOCK_SKEW_SECONDS = 3600
RESTING = ("LIVE", "UNMATCHED")
OVER = ("MATCHED", "CANCELED", "INVALID")


def look_up(client: SecureClient, order: SignedOrder) -> OrderReport:
    with sdk.explained("The order could not be looked up"):
        # In this order: trades that are read after the record can only be ahead of it.
        record = _record(client, order.hash)
        fills = tuple(_fills(client, order))
        status = record.status.upper().removeprefix("ORDER_STATUS_") if record else ""
        if status in RESTING:
            client.cancel_order(order_id=order.hash)
    if record is None:
        return _without_record(order.request, fills)
    if status.startswith(OVER) and _accounts_for(fills, record) and (fills or status != "MATCHED"):
        return OrderReport("done", fills, "" if fills else NOTHING_OFFERED)
    return OrderReport("working", fills, f"The venue says that it is {status.lower()}.")


def _record(client: SecureClient, order_id: str) -> OpenOrder | None:
    """The SDK's own call takes a reply of null, which means not found, for a malformed one."""
    path, query = build_get_order_request(order_id=order_id)
    try:
        found = client._ctx.secure_clob.get_json(path, params=query)
    except RequestRejectedError as error:
        if error.status != 404:
            raise
        return None
    return parse_open_order(found) if found else None


def _accounts_for(fills: tuple[FillReport, ...], record: OpenOrder) -> bool:
    """Trades can be listed later than the order that made them."""
    listed = {fill.id for fill in fills} >= set(record.associate_trades)
    return listed and sum(fill.shares for fill in fills) >= record.size_matched - ROUNDING


def _without_record(request: OrderRequest, fills: tuple[FillReport, ...]) -> OrderReport:
    """The venue may forget an order that is over, so its silence proves nothing."""
    if not fills:
        return OrderReport("unknown", reason="The venue has no record of it.")
    used = sum(fill.amount if request.is_buy else fill.shares for fill in fills)
    # One match makes all the trades of such an order, and they are listed well before any has settled.
    complete = used >= request.size - ROUNDING or all(fill.status != "matched" for fill in fills)
    return OrderReport("done" if complete else "working", fills)


def _fills(client: SecureClient, order: SignedOrder) -> Iterator[FillReport]:
    since = signing.unpack(order).timestamp // 1000 - CLOCK_SKEW_SECONDS
    listing = client.list_account_trades(market=order.request.market.condition_id, after=str(since))
    for trade in {trade.id: trade for trade in listing.iter_items()}.values():
        if fill := _estimate(trade, order):
            if trade.status == "CONFIRMED":
                yield receipts.settled(client, order, fill)
            else:
                yield replace(fill, status="failed") if trade.status == "FAILED" else fill


def _estimate(trade: ClobTrade, order: SignedOrder) -> FillReport | None:
    """A trade's own price is not what was paid: each maker's is, and a maker may hold the other outcome."""
    request, taker = order.request, trade.taker_order_id.lower() == order.hash
    matches = [
        (maker.matched_amount, maker.price if maker.asset_id == request.token else 1 - maker.price)
        for maker in trade.maker_orders
        if taker or maker.order_id.lower() == order.hash
    ]
    if taker and not matches:
        matches = [(trade.size, trade.price)]
    if not matches:
        return None
    return FillReport(
        id=trade.id,
        shares=sum((shares for shares, _ in matches), Decimal(0)).quantize(MILLIONTH),
        amount=sum((shares * price for shares, price in matches), Decimal(0)).quantize(MILLIONTH),
        fee=sum((request.market.fees.fee(*match) for match in matches if taker), Decimal(0)),
        status="matched",
        transaction=trade.transaction_hash or "",
    )
