"""Sending an order, once, and reading the reply for no more than it proves."""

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
from polymarket._internal.actions.orders.post import build_post_order_request, parse_order_response

from agents.venues.broker import NOTHING_OFFERED, FillReport, OrderReport, SignedOrder
from agents.venues.polymarket import sdk, signing

# A restart is followed by two minutes in which the venue takes no order that would match.
RESTART_PAUSE = timedelta(minutes=2)
OUTAGE_PAUSE = timedelta(minutes=1)
RATE_PAUSE = timedelta(seconds=2)
LONGEST_PAUSE = timedelta(minutes=10)
# With these, no byte of the request left the machine.
NEVER_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class _Reply(msgspec.Struct):
    """The fields that tell a canceled order, which the SDK's own reading of a reply drops."""

    status: str | None = None
    made: str | float | None = msgspec.field(default=None, name="makingAmount")
    taken: str | float | None = msgspec.field(default=None, name="takingAmount")
    trades: list[str] | None = msgspec.field(default=None, name="tradeIDs")


def post(client: SecureClient, order: SignedOrder) -> OrderReport:
    # `place_market_order` would answer a short allowance by granting an unlimited one and posting again.
    path, body = build_post_order_request(signing.unpack(order), owner_api_key=client.credentials.key)
    try:
        raw = client._ctx.secure_clob.post_json(path, json=body)
        if canceled := _canceled(raw):
            return canceled
        reply = parse_order_response(raw)
    except RateLimitError as error:
        pause = _pause(error.retry_after, RATE_PAUSE)
        return OrderReport("rejected", reason="The venue's rate limit was reached.", pause=pause)
    except RequestRejectedError as error:
        return _refused(error)
    except PolymarketError as error:
        if isinstance(error.__cause__, NEVER_CONNECTED):
            return OrderReport("rejected", reason=f"The venue could not be reached: {sdk.describe(error)}")
        return OrderReport("unknown", reason=f"No clear reply came: {sdk.describe(error)}")
    return _accepted(order, reply) if isinstance(reply, AcceptedOrder) else _not_accepted(reply)


def _canceled(raw: object) -> OrderReport | None:
    """The new engine's word for an order that found nothing. One that also names a match is looked up."""
    try:
        reply = msgspec.convert(raw, _Reply)
        matched = reply.trades or float(reply.made or 0) or float(reply.taken or 0)
    except (msgspec.ValidationError, ValueError):
        return None
    if not (reply.status or "").lower().startswith("canceled"):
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


def _refused(error: RequestRejectedError) -> OrderReport:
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
    if error.status == 400 and "no orders found to match" in words:
        return OrderReport("done", reason=NOTHING_OFFERED)
    # The venue documents its own time-out as never having reached the book. A duplicate has reached it.
    timed_out = error.status == 500 and words == "order timed out"
    declined = error.status in (400, 401, 403, 404, 422) and "duplicate" not in words
    return OrderReport("rejected" if timed_out or declined else "unknown", reason=reason)


def _pause(seconds: float | None, default: timedelta) -> timedelta:
    return timedelta(seconds=min(seconds, LONGEST_PAUSE.total_seconds())) if seconds else default
