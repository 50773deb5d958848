"""Sending orders, once, and reading the replies for no more than they prove."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import msgspec
from polymarket import (
    AcceptedOrder,
    PolymarketError,
    RateLimitError,
    RejectedOrder,
    RequestRejectedError,
    SecureClient,
)
from polymarket._internal.actions.orders.post import (
    build_post_order_request,
    build_post_orders_request,
    parse_order_response,
)

from agents.venues.broker import NOTHING_OFFERED, FillReport, OrderReport, SignedOrder
from agents.venues.polymarket import sdk, signing

# A restart is followed by two minutes in which the venue takes no order that would match.
RESTART_PAUSE = timedelta(minutes=2)
OUTAGE_PAUSE = timedelta(minutes=1)
RATE_PAUSE = timedelta(seconds=2)
LONGEST_PAUSE = timedelta(minutes=10)
NO_MATCH = "no orders found to match"
# The most orders that one request may carry.
LARGEST_BATCH = 15
# With these, no byte of the request left the machine.
NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class _Reply(msgspec.Struct):
    """The fields that tell a canceled or a refused order, which the SDK's own reading of a reply drops."""

    id: str | None = msgspec.field(default=None, name="orderID")
    error: str | None = msgspec.field(default=None, name="errorMsg")
    status: str | None = None
    made: str | float | None = msgspec.field(default=None, name="makingAmount")
    taken: str | float | None = msgspec.field(default=None, name="takingAmount")
    trades: list[str] | None = msgspec.field(default=None, name="tradeIDs")


def post(client: SecureClient, orders: Sequence[SignedOrder]) -> list[OrderReport]:
    """Post orders in as few requests as the venue allows, side by side."""
    parts = [orders[start : start + LARGEST_BATCH] for start in range(0, len(orders), LARGEST_BATCH)]
    if len(parts) == 1:
        return _post(client, orders)
    with ThreadPoolExecutor(len(parts)) as pool:
        return [report for reports in pool.map(lambda part: _post(client, part), parts) for report in reports]


def _post(client: SecureClient, orders: Sequence[SignedOrder]) -> list[OrderReport]:
    # `place_market_order` would answer a short allowance by granting an unlimited one and posting again.
    signed, key = [signing.unpack(order) for order in orders], client.credentials.key
    sdk.order_rate(client).take(len(orders))
    try:
        if len(orders) == 1:
            path, body = build_post_order_request(signed[0], owner_api_key=key)
            return [_read(orders[0], client._ctx.secure_clob.post_json(path, json=body))]
        path, bodies = build_post_orders_request(signed, owner_api_key=key)
        return _read_batch(orders, client._ctx.secure_clob.post_json(path, json=bodies))
    except PolymarketError as error:
        return [_failed(error, is_batch=len(orders) > 1)] * len(orders)


def _failed(error: PolymarketError, *, is_batch: bool = False) -> OrderReport:
    """What a request that got no usable reply says of each order in it."""
    if isinstance(error, RateLimitError):
        pause = _pause(error.retry_after, RATE_PAUSE)
        return OrderReport("rejected", reason="The venue's rate limit was reached.", pause=pause)
    if isinstance(error, RequestRejectedError):
        return _refused(error, is_batch=is_batch)
    if isinstance(error.__cause__, NEVER_CONNECTED):
        return OrderReport("rejected", reason=f"The venue could not be reached: {sdk.describe(error)}")
    return OrderReport("unknown", reason=f"No clear reply came: {sdk.describe(error)}")


def _read_batch(orders: Sequence[SignedOrder], raw: object) -> list[OrderReport]:
    """Read a reply for each order. One that is refused has no id, so only its place tells which it is."""
    if isinstance(raw, list) and len(raw) == len(orders):
        pairs = list(zip(orders, raw, strict=True))
        if all((_fields(each).id or order.hash).lower() == order.hash for order, each in pairs):
            return [_refused_in_batch(_fields(each)) or _read(order, each) for order, each in pairs]
    return [OrderReport("unknown", reason="The venue's reply does not match the batch.")] * len(orders)


def _refused_in_batch(reply: _Reply) -> OrderReport | None:
    """A batch answers 200, and gives an order that it refuses an error where its id would be."""
    words = (reply.error or "").lower()
    if reply.id or reply.status or reply.trades or not words or "duplicate" in words:
        return None
    if NO_MATCH in words:
        return OrderReport("done", reason=NOTHING_OFFERED)
    pause = OUTAGE_PAUSE if "post-only mode" in words else None
    return OrderReport("rejected", reason=sdk.describe(reply.error), pause=pause)


def _read(order: SignedOrder, raw: object) -> OrderReport:
    if canceled := _canceled(_fields(raw)):
        return canceled
    try:
        reply = parse_order_response(raw)
    except PolymarketError as error:
        return _failed(error)
    return _accepted(order, reply) if isinstance(reply, AcceptedOrder) else _not_accepted(reply)


def _fields(raw: object) -> _Reply:
    try:
        return msgspec.convert(raw, _Reply)
    except msgspec.ValidationError:
        return _Reply()


def _canceled(reply: _Reply) -> OrderReport | None:
    """The new engine's word for an order that found nothing. One that also names a match is looked up."""
    if not (reply.status or "").lower().startswith("canceled"):
        return None
    try:
        matched = reply.trades or float(reply.made or 0) or float(reply.taken or 0)
    except ValueError:
        return None
    if matched:
        return OrderReport("working", reason="The venue says that the rest of it is canceled.")
    return OrderReport("done", reason=NOTHING_OFFERED)


def _accepted(order: SignedOrder, reply: AcceptedOrder) -> OrderReport:
    """Report on an order that the venue accepted.

    The reply gives only totals. So it stands for a fill only where it names exactly one trade.
    """
    request = order.request
    shares, amount = reply.taking_amount, reply.making_amount
    if not request.is_buy:
        shares, amount = amount, shares
    plausible = 0 < amount < shares and reply.making_amount <= request.size
    if reply.status != "matched" or len(reply.trade_ids) != 1 or not plausible:
        return OrderReport("working", reason=f"The venue says that it is {reply.status}.")
    fee = request.market.fees.fee(shares, amount / shares)
    return OrderReport("done", (FillReport(reply.trade_ids[0], shares, amount, fee, "matched"),))


def _not_accepted(reply: RejectedOrder) -> OrderReport:
    reason = sdk.describe(reply.message)
    match reply.code:
        case "unmatched":
            # The SDK calls this a rejection, but the venue says that such an order rests on the book.
            return OrderReport("working", reason="The venue says that it is unmatched.")
        case "unknown":
            return OrderReport("unknown", reason=f"No clear reply came: {reason}")
        case "fak_not_filled":
            return OrderReport("done", reason=NOTHING_OFFERED)
        case "post_only_mode":
            return OrderReport("rejected", reason=reason, pause=OUTAGE_PAUSE)
    return OrderReport("rejected", reason=reason)


def _refused(error: RequestRejectedError, *, is_batch: bool) -> OrderReport:
    words, reason = str(error).lower(), f"The venue answered {error.status}: {sdk.describe(error)}"
    if error.status == 401:
        sdk.sign_out()
    if error.status == 425:
        return OrderReport(
            "rejected", reason=reason, pause=RESTART_PAUSE + _pause(error.retry_after, timedelta())
        )
    if error.status == 503:
        # Any other 503 may be a proxy's, sent after it had passed the order on.
        certain = error.restriction or "trading is currently disabled" in words
        pause = _pause(error.retry_after, OUTAGE_PAUSE)
        return OrderReport("rejected" if certain else "unknown", reason=reason, pause=pause)
    timed_out, unmatched = error.status == 500 and words == "order timed out", NO_MATCH in words
    if is_batch and (timed_out or unmatched):
        # Each speaks of one order, and a batch is not all or nothing.
        return OrderReport("unknown", reason=reason)
    if error.status == 400 and unmatched:
        return OrderReport("done", reason=NOTHING_OFFERED)
    # The venue documents its own time-out as never having reached the book. A duplicate has reached it.
    declined = error.status in (400, 401, 403, 404, 422) and "duplicate" not in words
    return OrderReport("rejected" if timed_out or declined else "unknown", reason=reason)


def _pause(seconds: float | None, default: timedelta) -> timedelta:
    return timedelta(seconds=min(seconds, LONGEST_PAUSE.total_seconds())) if seconds else default
