"""What became of an order, from the venue's record of it and of its trades.

The SDK refuses a whole page for one odd field in any row, so the replies are read here, field by field.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from polymarket import RequestRejectedError, SecureClient
from polymarket._internal.actions._cursor import next_cursor_or_none
from polymarket._internal.actions.account import build_get_order_request, build_list_account_trades_request

from agents.markets.numbers import LARGEST, NumberError, number
from agents.money import MILLIONTH, ZERO, plain, total
from agents.venues.broker import (
    NOTHING_OFFERED,
    BrokerError,
    FillReport,
    OrderReport,
    OrderRequest,
    SignedOrder,
)
from agents.venues.polymarket import sdk

Row = Mapping[str, Any]
# Shares, and the price of each.
Match = tuple[Decimal, Decimal]

# The venue's records round sizes, to hundredths at worst.
ROUNDING = Decimal("0.01")
# How far this machine's clock may run ahead of the venue's.
CLOCK_SKEW_SECONDS = 3600
RESTING = ("LIVE", "UNMATCHED")
OVER = ("MATCHED", "CANCELED", "INVALID")
SETTLED: dict[str, Literal["confirmed", "failed"]] = {"CONFIRMED": "confirmed", "FAILED": "failed"}
FAILURE = "The order could not be looked up"


@dataclass(frozen=True, slots=True)
class Record:
    """The venue's record of an order."""

    status: str
    # None where it cannot be read.
    size_matched: Decimal | None
    trades: frozenset[str]


def look_up(client: SecureClient, order: SignedOrder) -> OrderReport:
    with sdk.explained(FAILURE):
        # In this order: trades that are read after the record can only be ahead of it.
        record = _record(client, order.hash)
        rows = {_text(row, "id"): row for row in _trades(client, order) if _is_of(order, row, record)}
        if record and record.status in RESTING:
            client.cancel_order(order_id=order.hash)
    return _report(order, record, rows)


def from_events(order: SignedOrder, record: Record | None, rows: Mapping[str, Row]) -> OrderReport | None:
    """Report on an order from the user stream's events, if they show that it has filled and is over.

    Events can be missing, and a trade can follow a cancellation. So nothing else is concluded from them.
    """
    report = _report(order, record, rows)
    is_whole = record is not None or _is_used_up(order.request, report.fills)
    return report if report.status == "done" and report.fills and is_whole else None


def record_of(row: Row) -> Record | None:
    status = _text(row, "status").upper().removeprefix("ORDER_STATUS_")
    trades = frozenset(map(str, _list(row, "associate_trades")))
    return Record(status, _number(row, "size_matched"), trades) if status else None


def settled(row: Row) -> Literal["confirmed", "failed"] | None:
    return SETTLED.get(_text(row, "status").upper().removeprefix("TRADE_STATUS_"))


def _report(order: SignedOrder, record: Record | None, rows: Mapping[str, Row]) -> OrderReport:
    # An order's only trade is as large as its record says.
    size = record.size_matched if record and len(rows) == 1 and rows.keys() == record.trades else None
    fills = tuple(filter(None, (_fill(row, order, size) for row in rows.values())))
    if len(fills) < len(rows):
        return OrderReport("working", fills, "The venue lists a match of it whose size cannot be read.")
    return _with_record(record, fills) if record else _without_record(order.request, fills)


def _record(client: SecureClient, order_id: str) -> Record | None:
    path, query = build_get_order_request(order_id=order_id)
    try:
        found = client._ctx.secure_clob.get_json(path, params=query)
    except RequestRejectedError as error:
        if error.status != 404:
            raise
        return None
    return record_of(found) if isinstance(found, dict) else None


def _with_record(record: Record, fills: tuple[FillReport, ...]) -> OrderReport:
    """Report on an order that the venue has a record of.

    Trades can be listed later than the order that made them, so it is done only when they add up.
    """
    listed = {fill.id for fill in fills} >= record.trades
    if record.size_matched is None:
        adds_up = bool(record.trades)
    else:
        adds_up = total(fill.shares for fill in fills) >= record.size_matched - ROUNDING
    if record.status.startswith(OVER) and listed and adds_up and (fills or record.status != "MATCHED"):
        return OrderReport("done", fills, "" if fills else NOTHING_OFFERED)
    matched = f", with {plain(record.size_matched)} shares matched" if record.size_matched else ""
    status = sdk.describe(record.status.lower())
    return OrderReport("working", fills, f"The venue says that it is {status}{matched}.")


def _without_record(request: OrderRequest, fills: tuple[FillReport, ...]) -> OrderReport:
    """Report on an order that the venue has no record of.

    The venue may forget an order that is over, so its silence proves nothing.
    """
    if not fills:
        return OrderReport("unknown", reason="The venue has no record of it.")
    # One match makes all the trades of such an order, and they are listed well before any has settled.
    complete = _is_used_up(request, fills) or all(fill.status != "matched" for fill in fills)
    return OrderReport("done" if complete else "working", fills)


def _is_used_up(request: OrderRequest, fills: tuple[FillReport, ...]) -> bool:
    return sum(fill.amount if request.is_buy else fill.shares for fill in fills) >= request.size - ROUNDING


def _trades(client: SecureClient, order: SignedOrder) -> Iterator[Row]:
    """The account's trades in the order's market, since shortly before it was made."""
    since = None
    if order.created_at:
        # The clock may have been put back since.
        since = str(int(min(order.created_at.timestamp(), time.time())) - CLOCK_SKEW_SECONDS)
    market, cursor = order.request.market.condition_id, None
    seen: set[str | None] = set()
    while cursor not in seen:
        seen.add(cursor)
        path, query = build_list_account_trades_request(market=market, after=since, cursor=cursor)
        page = client._ctx.secure_clob.get_json(path, params=query)
        if not isinstance(page, dict) or not isinstance(page.get("data"), list):
            raise BrokerError(f"{FAILURE}: the venue's reply is not a list of trades.")
        yield from _rows(page, "data")
        if (cursor := next_cursor_or_none(page.get("next_cursor"))) is None:
            return
    raise BrokerError(f"{FAILURE}: the venue repeats a page of trades.")


def _is_of(order: SignedOrder, row: Row, record: Record | None) -> bool:
    named = record is not None and _text(row, "id") in record.trades
    return named or _text(row, "taker_order_id").lower() == order.hash or bool(_made(order, row))


def _made(order: SignedOrder, row: Row) -> list[Row]:
    """The parts of a trade in which the order was the maker, as one that was left resting can be."""
    return [maker for maker in _rows(row, "maker_orders") if _text(maker, "order_id").lower() == order.hash]


def _fill(row: Row, order: SignedOrder, size: Decimal | None) -> FillReport | None:
    """One of the order's trades, with estimated amounts. None if its id or its size cannot be read."""
    request, made = order.request, _made(order, row)
    matches = _matches(made or _rows(row, "maker_orders"), request)
    if not matches and not made and (size := _number(row, "size") or size):
        matches = [(size, _number(row, "price", 1) or request.limit)]
    if not matches or not _text(row, "id"):
        return None
    status, transaction = settled(row), _text(row, "transaction_hash")
    return FillReport(
        id=_text(row, "id"),
        shares=total(shares for shares, _ in matches).quantize(MILLIONTH),
        amount=total(shares * price for shares, price in matches).quantize(MILLIONTH),
        fee=ZERO if made else total(request.market.fees.fee(*match) for match in matches),
        status=status or "matched",
        transaction=transaction,
        estimated=status == "confirmed" and bool(transaction),
    )


def _matches(makers: list[Row], request: OrderRequest) -> list[Match]:
    """The matches that make up a trade.

    A trade's own price is not what was paid: each maker's is, and a maker may hold the other outcome.

    A price that cannot be read is taken to be the limit. There are none if a size cannot be read.
    """
    matches = []
    for maker in makers:
        shares, price = _number(maker, "matched_amount"), _number(maker, "price", 1)
        token = _text(maker, "asset_id")
        if not shares:
            return []
        if not price or not token:
            matches.append((shares, request.limit))
        else:
            matches.append((shares, price if token == request.token else 1 - price))
    return matches


def _text(row: Row, name: str) -> str:
    return str(row.get(name) or "")


def _number(row: Row, name: str, most: Decimal | int = LARGEST) -> Decimal | None:
    try:
        return number(str(row.get(name)), name, high=most)
    except NumberError:
        return None


def _list(row: Row, name: str) -> list[Any]:
    return found if isinstance(found := row.get(name), list) else []


def _rows(row: Row, name: str) -> list[Row]:
    return [each for each in _list(row, name) if isinstance(each, dict)]
