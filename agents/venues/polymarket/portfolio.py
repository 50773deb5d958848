"""What the Data API lists for any address. It lags the chain, so it never decides a balance."""

from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Generic, TypeVar

import httpx
import msgspec

from agents.venues.broker import BrokerError
from agents.venues.polymarket.endpoints import Endpoints

TIMEOUT = 8
LARGEST_PAGE = 1000

Row = TypeVar("Row")


class Listed(msgspec.Struct, frozen=True):
    """Shares that a wallet holds. None means that the Data API does not know."""

    token_id: str
    current_size: Decimal | None = None
    avg_price: Decimal | None = None
    current_value: Decimal | None = None
    redeemable: bool | None = None
    title: str | None = None
    outcome: str | None = None


class Activity(msgspec.Struct, frozen=True):
    """A trade, a redemption, a deposit or anything else that moved a wallet's money."""

    type: str
    timestamp: int
    transaction_hash: str | None = None
    side: str | None = None
    size: Decimal | None = None
    price: Decimal | None = None
    usdc_size: Decimal | None = None
    title: str | None = None
    outcome: str | None = None

    @property
    def happened_at(self) -> datetime:
        return datetime.fromtimestamp(self.timestamp, UTC)


class _Pagination(msgspec.Struct):
    next_cursor: str | None = None


class _Page(msgspec.Struct, Generic[Row]):
    data: list[Row]
    pagination: _Pagination


def holdings(endpoints: Endpoints, address: str) -> list[Listed]:
    """Every token with shares in it: open, won and lost, however few."""
    found: dict[str, Listed] = {}
    for status in ("OPEN", "REDEEMABLE", "REDEEMABLE_LOST"):
        filters = {"user": address, "status": status, "include_archived": "true", "filter_amount": "0"}
        found |= {row.token_id: row for row in _all_positions(_client(endpoints), filters)}
    return [row for row in found.values() if row.token_id.isdecimal() and row.current_size != 0]


def history(
    endpoints: Endpoints, address: str, cursor: str = "", size: int = 50
) -> tuple[list[Activity], str]:
    """One page, newest first, and the cursor of the next, if there is one."""
    filters = {"user": address, "start": "1", "exclude_deposits_withdrawals": "false", "limit": str(size)}
    page = _read(_client(endpoints), "/v2/activity", filters, cursor, _Page[Activity])
    return page.data, page.pagination.next_cursor or ""


def _all_positions(client: httpx.Client, filters: dict[str, str]) -> Iterator[Listed]:
    cursor, used = "", set[str]()
    while cursor not in used:
        used.add(cursor)
        page = _read(client, "/v2/positions", filters | {"limit": str(LARGEST_PAGE)}, cursor, _Page[Listed])
        yield from page.data
        if not page.pagination.next_cursor:
            return
        cursor = page.pagination.next_cursor
    raise BrokerError("The Data API sent the same page twice.")


@cache
def _client(endpoints: Endpoints) -> httpx.Client:
    return httpx.Client(base_url=endpoints.data, timeout=TIMEOUT)


def _read(
    client: httpx.Client, path: str, filters: dict[str, str], cursor: str, kind: type[_Page[Row]]
) -> _Page[Row]:
    try:
        reply = client.get(path, params=filters | ({"cursor": cursor} if cursor else {}))
        return msgspec.json.decode(reply.raise_for_status().content, type=kind, strict=False)
    except httpx.HTTPStatusError as error:
        raise BrokerError(f"The Data API answered HTTP {error.response.status_code}.") from error
    except (httpx.HTTPError, msgspec.DecodeError) as error:
        raise BrokerError(f"The Data API could not be read: {error}") from error
