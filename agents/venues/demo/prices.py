"""A day's price ladder and its brackets. Ending n is a close above exactly n of the strikes."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from agents.markets.fees import FeeSchedule
from agents.venues.demo.contest import Contest, Episode, Heading, Question, Slot, draw
from agents.venues.demo.names import eastern, full_date, month_day, slug

FEES = FeeSchedule(Decimal("0.07"))
STRIKES = 6


class Asset(NamedTuple):
    name: str
    pair: str
    usual_price: int
    step: int
    # When its first episode of the day comes. All wait until a newcomer's first trades have settled.
    first_episode: timedelta


ASSETS = (
    Asset("Bitcoin", "BTC/USDT", 84_000, 2_000, timedelta(minutes=15)),
    Asset("Ethereum", "ETH/USDT", 3_000, 100, timedelta(hours=2)),
    Asset("Solana", "SOL/USDT", 150, 5, timedelta(hours=4)),
)


def daily_close(asset: Asset, slot: Slot) -> Contest:
    noon = eastern(slot.at.date() + timedelta(days=1), 12)
    closes_at = noon.astimezone(UTC)
    spot = asset.usual_price * (1 + 0.08 * math.sin(slot.seed % 100 + slot.index / 6))
    lowest = (int(spot / asset.step) - STRIKES // 2 + 1) * asset.step
    strikes = [lowest + rung * asset.step for rung in range(STRIKES)]
    below = [NormalDist(spot, 1.6 * asset.step).cdf(strike) for strike in strikes]
    odds = [high - low for low, high in pairwise([0, *below, 1])]
    brackets = tuple(range(STRIKES + 1))
    starts = (slot.at + asset.first_episode + timedelta(hours=hours) for hours in (0, 6, 12, 18))
    return Contest(
        questions=(*_brackets(asset, strikes, noon), *_ladder(asset, strikes, noon)),
        odds=odds,
        ending=draw(slot.random, odds),
        heats_at=closes_at - timedelta(hours=2),
        decided_at=closes_at + timedelta(minutes=2),
        episodes=tuple(
            Episode(start, timedelta(minutes=4), brackets, shares=30, edge_cents=3)
            for start in starts
            if start < closes_at - timedelta(hours=3)
        ),
        fees=FEES,
        version="v2",
    )


def _ladder(asset: Asset, strikes: list[int], noon: datetime) -> Iterator[Question]:
    day = month_day(noon)
    heading = Heading(
        f"{asset.name} above ___ on {day}?", slug(f"{asset.name} above on {full_date(noon)}"), "crypto"
    )
    rules = (
        f'This market will resolve to "Yes" if {_candle(asset)} is higher than the price in the title. '
        f'Otherwise, it will resolve to "No".\n\n{_source(asset)}'
    )
    for rung, strike in enumerate(strikes):
        yield Question(
            heading=heading,
            text=f"Will the price of {asset.name} be above ${strike:,} on {day}?",
            title=f"{strike:,}",
            rules=rules,
            wins=frozenset(range(rung + 1, STRIKES + 1)),
            ends_at=noon,
        )


def _brackets(asset: Asset, strikes: list[int], noon: datetime) -> Iterator[Question]:
    day = month_day(noon)
    name = slug(f"{asset.name} price on {full_date(noon)}")
    heading = Heading(f"{asset.name} price on {day}?", name, "crypto", neg_risk=True)
    rules = (
        f"This market will resolve according to {_candle(asset)}. A value exactly between two brackets "
        f"goes to the higher range bracket.\n\n{_source(asset)}"
    )
    ranges = [
        (f"less than ${strikes[0]:,}", f"<{strikes[0]:,}"),
        *((f"between ${low:,} and ${high:,}", f"{low:,}-{high:,}") for low, high in pairwise(strikes)),
        (f"greater than ${strikes[-1]:,}", f">{strikes[-1]:,}"),
    ]
    for ending, (words, title) in enumerate(ranges):
        yield Question(
            heading=heading,
            text=f"Will the price of {asset.name} be {words} on {day}?",
            title=title,
            rules=rules,
            wins=frozenset({ending}),
            ends_at=noon,
        )


def _candle(asset: Asset) -> str:
    return (
        f'the final "Close" price of the Binance 1 minute candle for {asset.pair} '
        "at 12:00 ET (noon) on the date in the title"
    )


def _source(asset: Asset) -> str:
    return f"The resolution source is the {asset.pair} chart on Binance. No other exchange or pair counts."
