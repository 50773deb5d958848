"""The fields of Gamma's JSON that Dutchbook reads. Nearly any of them may be absent or null."""

from decimal import Decimal

import msgspec

Id = str | int
# Gamma sends most arrays as JSON inside a string.
Array = str | list[str | int | float] | None


class _Fields(msgspec.Struct, rename="camel", gc=False):
    pass


class FeeJson(_Fields):
    rate: Decimal | None = None
    exponent: Decimal | None = None


class TagJson(_Fields):
    slug: str | None = None
    label: str | None = None


class EventJson(_Fields):
    id: Id | None = None
    slug: str | None = None
    title: str | None = None
    tags: list[TagJson | str] | None = None
    game_id: Id | None = None
    neg_risk: bool | None = None
    neg_risk_augmented: bool | None = None
    neg_risk_fee_bips: float | None = None
    neg_risk_market_id: str | None = msgspec.field(default=None, name="negRiskMarketID")
    onchain_event_id: Id | None = None
    markets: list[msgspec.Raw] | None = None
    # Only a market has one, which tells a /markets reply from an /events reply.
    question: msgspec.Raw = msgspec.Raw()


class MarketJson(_Fields):
    id: Id
    question: str
    description: str | None = None
    resolution_source: str | None = None
    slug: str | None = None
    group_item_title: str | None = None
    outcomes: Array = None
    outcome_prices: Array = None
    events: list[EventJson] | None = None

    version: str | None = None
    condition_id: str | None = None
    question_id: str | None = msgspec.field(default=None, name="questionID")
    clob_token_ids: Array = None
    position_ids: Array = None
    neg_risk: bool | None = None
    neg_risk_other: bool | None = None
    neg_risk_market_id: str | None = msgspec.field(default=None, name="negRiskMarketID")
    onchain_event_id: Id | None = None

    fees_enabled: bool | None = None
    fee_schedule: FeeJson | str | None = None
    order_price_min_tick_size: str | float | None = None
    order_min_size: str | float | None = None
    active: bool | None = None
    closed: bool | None = None
    archived: bool | None = None
    enable_order_book: bool | None = None
    accepting_orders: bool | None = None
    uma_resolution_status: str | None = None
    resolution_status: str | None = None
    liquidity: str | float | None = None
    liquidity_num: str | float | None = None
    volume: str | float | None = None
    volume_num: str | float | None = None

    created_at: str | None = None
    start_date: str | None = None
    end_date: str | None = None
    game_start_time: str | None = None
    game_id: Id | None = None
    sports_market_type: str | None = None
    line: str | float | None = None
    seconds_delay: str | float | None = None
