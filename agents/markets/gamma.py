"""Markets from Gamma's JSON: /events or /markets, a bare list or a keyset page, protocol v1 or v2."""

import math
import sys
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal

import msgspec

from agents.markets.fees import HIGHEST_KNOWN_FEES, NO_FEES, FeeSchedule
from agents.markets.gamma_json import Array, EventJson, FeeJson, Id, MarketJson
from agents.markets.market import Event, Market, Resolution
from agents.markets.numbers import LARGEST, NumberError, number, tick_size
from agents.markets.replies import Json, Skipped, entries, excerpt
from agents.text import one_line

_EVENT = msgspec.json.Decoder(EventJson, strict=False)
_MARKET = msgspec.json.Decoder(MarketJson, strict=False)
_ARRAY = msgspec.json.Decoder(list[str | int | float] | None)
_MALFORMED = (ValueError, OverflowError, msgspec.DecodeError)
_STATUSES = {status.value: status for status in Resolution}
# In characters, as the database stores an id. A token's has up to 78 digits.
LONGEST_ID = 100
# Beyond these, adding days or changing the time zone can leave the calendar.
YEARS = range(1900, 9000)
_schedule = cache(FeeSchedule)


@dataclass(slots=True)
class Listing:
    markets: list[Market] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def parse_markets(reply: Json, *, unversioned: Literal["v1"] | None = "v1") -> Listing:
    """Every market in a reply, closed ones and placeholders too. A malformed one is skipped.

    A market without a `version` is taken for `unversioned`, since older files have none. None skips it.
    """
    listing = Listing()
    events: dict[str, Event] = {}
    for entry in entries(reply):
        try:
            parent = _EVENT.decode(entry)
        except _MALFORMED as error:
            listing.skipped.append(_skipped("entry", entry, error))
            continue
        if parent.markets is not None:
            for child in parent.markets:
                _add(listing, events, child, unversioned, parent)
        elif parent.question:
            _add(listing, events, entry, unversioned)
        elif parent.id is None or parent.title is None:
            listing.skipped.append(_skipped("entry", entry, "it is neither an event nor a market"))
    return listing


def _add(
    listing: Listing,
    events: dict[str, Event],
    entry: Json,
    unversioned: str | None,
    parent: EventJson | None = None,
) -> None:
    try:
        raw = _MARKET.decode(entry)
        version = _version(raw.version or unversioned)
        if parent is None:
            parent = raw.events[0] if raw.events else EventJson(title=raw.question)
        # Markets whose event has no name must not pass for siblings.
        event_id = _text(parent.id) or parent.slug or f"market-{raw.id}"
        if event_id not in events:
            events[event_id] = _event(parent, event_id)
        listing.markets.append(_market(raw, parent, events[event_id], version))
    except _MALFORMED as error:
        listing.skipped.append(_skipped("market", entry, error))


class _Named(msgspec.Struct):
    id: Id


def _skipped(kind: str, entry: Json, why: object) -> Skipped:
    try:
        id = str(msgspec.json.decode(entry, type=_Named).id)
    except _MALFORMED:
        return Skipped(f"{kind} {excerpt(entry)}", str(why))
    return Skipped(f"{kind} {one_line(id, LONGEST_ID)}", str(why), id if kind == "market" else "")


def _event(raw: EventJson, id: str) -> Event:
    names = (tag if isinstance(tag, str) else tag.slug or tag.label for tag in raw.tags or ())
    return Event(
        id=id,
        slug=raw.slug or "",
        title=raw.title or "",
        tags=tuple(sys.intern(name) for name in names if name),
        augmented=bool(raw.neg_risk_augmented),
        charges_to_convert=bool(raw.neg_risk_fee_bips),
    )


def _market(raw: MarketJson, parent: EventJson, event: Event, version: Literal["v1", "v2"]) -> Market:
    if not _text(raw.id):
        raise ValueError("its id is empty")
    tokens = _tokens(raw.position_ids if version == "v2" else raw.clob_token_ids)
    for id in (str(raw.id), event.id, raw.condition_id or "", *tokens):
        if len(id) > LONGEST_ID or not id.isprintable():
            raise ValueError(f"{id!r:.40} cannot be an id")
    status = _status(raw, version)
    payouts = _payouts(raw, status)
    accepting = raw.active and raw.enable_order_book and raw.accepting_orders
    return Market(
        id=str(raw.id),
        event=event,
        question=raw.question,
        # Siblings often share their rules word for word.
        rules=sys.intern(raw.description or ""),
        resolution_source=sys.intern(raw.resolution_source or ""),
        slug=raw.slug or "",
        title=raw.group_item_title or "",
        labels=_labels(raw.outcomes),
        version=version,
        condition_id=raw.condition_id or "",
        question_id=raw.question_id or "",
        tokens=tokens,
        neg_risk_group=_neg_risk_group(raw, parent, event, version),
        neg_risk_other=bool(raw.neg_risk_other),
        fees=_fees(raw),
        tick=tick_size(raw.order_price_min_tick_size or "0.01"),
        minimum_shares=number(raw.order_min_size or "5", "orderMinSize"),
        tradable=bool(accepting and all(tokens) and not raw.closed and not raw.archived),
        closed=bool(raw.closed),
        resolution=Resolution.RESOLVED if payouts else status,
        payouts=payouts,
        liquidity=_statistic(raw.liquidity_num or raw.liquidity),
        volume=_statistic(raw.volume_num or raw.volume),
        created_at=_time(raw.created_at, "createdAt"),
        opened_at=_time(raw.start_date, "startDate"),
        ends_at=_time(raw.end_date, "endDate"),
        game_starts_at=_time(raw.game_start_time, "gameStartTime"),
        seconds_delay=math.ceil(number(raw.seconds_delay or 0, "secondsDelay", high=3600)),
        game_id=_text(raw.game_id) or _text(parent.game_id),
        sports_type=sys.intern(raw.sports_market_type or ""),
        line=None if raw.line is None or raw.line == "" else number(raw.line, "line", -LARGEST),
    )


def _text(value: Id | None) -> str:
    return "" if value is None else str(value)


def _array(value: Array, name: str) -> list[str | int | float]:
    if not isinstance(value, str):
        return value or []
    try:
        return _ARRAY.decode(value or "null") or []
    except msgspec.DecodeError:
        raise ValueError(f"its {name} are not a JSON array: {value!r:.60}") from None


def _version(given: str | None) -> Literal["v1", "v2"]:
    if not given:
        raise ValueError("it does not say which protocol version it trades on")
    match given.lower():
        case "v1":
            return "v1"
        case "v2":
            return "v2"
    raise ValueError(f"its protocol version {given!r:.40} is unknown")


def _labels(outcomes: Array) -> tuple[str, str]:
    labels = _array(outcomes, "outcomes") or ["Yes", "No"]
    if len(labels) != 2:
        raise ValueError(f"it has {len(labels)} outcomes, not two")
    return sys.intern(str(labels[0])), sys.intern(str(labels[1]))


def _tokens(ids: Array) -> tuple[str, str]:
    tokens = _array(ids, "token ids")
    if not tokens:
        return "", ""
    if any(isinstance(token, float) for token in tokens):
        raise ValueError("its token ids were saved as floats, which lost their digits")
    if len(tokens) != 2 or tokens[0] == tokens[1]:
        raise ValueError("it does not have two different token ids")
    return str(tokens[0]), str(tokens[1])


def _neg_risk_group(raw: MarketJson, parent: EventJson, event: Event, version: str) -> str:
    if not (parent.neg_risk if raw.neg_risk is None else raw.neg_risk):
        return ""
    key = raw.neg_risk_market_id or parent.neg_risk_market_id
    if version == "v2":
        key = _text(raw.onchain_event_id) or _text(parent.onchain_event_id) or key
    # Sharing an event proves nothing unless the event itself is neg-risk.
    return sys.intern(key or (f"event-{event.id}" if parent.neg_risk else f"market-{raw.id}"))


def _fees(raw: MarketJson) -> FeeSchedule:
    """In doubt this charges, since a fee that is left out makes a false profit."""
    given = raw.fee_schedule
    if isinstance(given, str):
        given = msgspec.json.decode(given or "null", type=FeeJson | None)
    if not isinstance(given, FeeJson) or given.rate is None:
        return HIGHEST_KNOWN_FEES if raw.fees_enabled else NO_FEES
    exponent = 1 if given.exponent is None else given.exponent
    return _schedule(number(str(given.rate), "fee rate", 0, 1), number(str(exponent), "fee exponent", 0, 10))


def _status(raw: MarketJson, version: str) -> Resolution:
    # Under v2, "active" and "inactive" both mean that there is no result yet.
    status = raw.resolution_status if version == "v2" else raw.uma_resolution_status
    return _STATUSES.get((status or "").lower(), Resolution.OPEN)


def _payouts(raw: MarketJson, status: Resolution) -> tuple[Decimal, Decimal] | None:
    if not raw.closed:
        return None
    prices = [number(price, "outcome price", 0, 1) for price in _array(raw.outcome_prices, "outcome prices")]
    if len(prices) != 2 or sum(prices) != 1:
        return None
    # Trading never reaches 0 or 1, but any other pair may be just the last price before the close.
    settled = 0 in prices or (status is Resolution.RESOLVED and prices[0] == prices[1])
    return (prices[0], prices[1]) if settled else None


def _statistic(value: str | float | None) -> Decimal:
    """Volume and liquidity only rank markets, so a bad one is no reason to lose the market."""
    try:
        return number(value or "0", "statistic")
    except NumberError:
        return Decimal(0)


@lru_cache(maxsize=2**12)
def _time(text: str | None, name: str) -> datetime | None:
    if not text:
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f"its {name} {text!r:.40} is not an ISO 8601 time") from None
    if moment.year not in YEARS:
        raise ValueError(f"its {name} is in the year {moment.year}")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
