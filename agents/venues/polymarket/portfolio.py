"""What the Data API lists for any address. It lags the chain, so it never decides a balance."""

from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Generic, TypeVar

import msgspec

from agents.venues.broker import BrokerError
from agents.venues.feed import FeedError
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.polymarket.public_api import Pace, PublicApi

PACE = Pace(timeout=8)
LARGEST_PAGE = 1000
# What the venue pays for holding and for trading.
REWARDS = ("YIELD", "REWARD", "MAKER_REBATE", "TAKER_REBATE")

Row = TypeVar("Row")


class Listed(msgspec.Struct, frozen=True):
    """Shares that a wallet holds. None means that the Data API does not know."""

    token_id: str
    current_size: Decimal | None = None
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
        found |= {row.token_id: row for row in _all(endpoints, "/v2/positions", filters, _Page[Listed])}
    return [row for row in found.values() if row.token_id.isdecimal() and row.current_size != 0]


def history(
    endpoints: Endpoints, address: str, cursor: str = "", size: int = 50
) -> tuple[list[Activity], str]:
    """One page, newest first, and the cursor of the next, if there is one."""
    filters = {"user": address, "start": "1", "exclude_deposits_withdrawals": "false", "limit": str(size)}
    page = _read(endpoints, "/v2/activity", filters, cursor, _Page[Activity])
    return page.data, page.pagination.next_cursor or ""


def rewards(endpoints: Endpoints, address: str, since: datetime) -> list[Activity]:
    """The holding rewards and rebates that a wallet has been paid since then, oldest first."""
    filters = {"user": address, "type": ",".join(REWARDS), "start": str(int(since.timestamp()))}
    rows = _all(endpoints, "/v2/activity", filters, _Page[Activity])
    paid = (row for row in rows if row.type in REWARDS and row.happened_at >= since)
    return sorted(paid, key=lambda row: row.timestamp)


def _all(endpoints: Endpoints, path: str, filters: dict[str, str], kind: type[_Page[Row]]) -> Iterator[Row]:
    cursor, used = "", set[str]()
    while cursor not in used:
        used.add(cursor)
        page = _read(endpoints, path, filters | {"limit": str(LARGEST_PAGE)}, cursor, kind)
        yield from page.data
        if not page.pagination.next_cursor:
            return
        cursor = page.pagination.next_cursor
    raise BrokerError("The Data API sent the same page twice.")


@cache
def _api(address: str) -> PublicApi:
    return PublicApi("The Data API", address, PACE)


def _read(
    endpoints: Endpoints, path: str, filters: dict[str, str], cursor: str, kind: type[_Page[Row]]
) -> _Page[Row]:
    if not endpoints.data:
        raise BrokerError("The sandbox has no Data API. If you were given one, set POLY_DATA_URL.")
    try:
        reply = _api(endpoints.data).read(
            "GET", path, params=filters | ({"cursor": cursor} if cursor else {})
        )
        return msgspec.json.decode(reply.body, type=kind, strict=False)
    except FeedError as error:
        raise BrokerError(str(error)) from error
    except msgspec.DecodeError as error:
        raise BrokerError(f"The Data API could not be read: {error}") from error
