"""Proposed and disputed results of second-protocol markets, which only the Data API reports."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from agents.markets.market import Market, Resolution
from agents.venues.feed import FeedError
from agents.venues.polymarket.public_api import PublicApi

logger = logging.getLogger(__name__)

MOST_IDS = 20
# The rest (initialized, posed, active) mean that nobody has proposed a result.
STATUSES = {
    "proposed": Resolution.PROPOSED,
    "reproposed": Resolution.PROPOSED,
    "challenged": Resolution.DISPUTED,
    "disputed": Resolution.DISPUTED,
    "arbitration": Resolution.DISPUTED,
    "resolved": Resolution.RESOLVED,
}


class _Row(msgspec.Struct):
    status: str | None = None
    condition_id: str | None = None
    question_id: str | None = None


class _Reply(msgspec.Struct):
    data: list[_Row]


def add_to_catalogue(data: PublicApi, pages: Iterable[list[Market]]) -> Iterator[list[Market]]:
    """Set each market's resolution. If that cannot be read, the rest of the crawl leaves such markets out."""
    is_up = True
    for page in pages:
        if is_up:
            try:
                events = (market.event.id for market in page if _is_undecided(market))
                statuses = _read(data, "event_id", events)
            except FeedError as error:
                logger.warning("Second-protocol markets are left out, as they may be disputed. %s", error)
                is_up = False
        yield _apply(page, statuses) if is_up else [market for market in page if not _is_undecided(market)]


def add_to_refreshed(data: PublicApi, markets: Sequence[Market], before: Sequence[Market]) -> list[Market]:
    """Set each market's resolution. If that cannot be read, it stays as it was `before`."""
    try:
        statuses = _read(data, "condition_id", (_key(m.condition_id) for m in markets if _is_undecided(m)))
    except FeedError as error:
        logger.warning("Disputes in second-protocol markets could not be read. %s", error)
        statuses = {_key(market.condition_id): market.resolution for market in before}
    return _apply(markets, statuses)


def _is_undecided(market: Market) -> bool:
    return market.version == "v2" and market.resolution is Resolution.OPEN and bool(market.condition_id)


def _key(condition: str) -> str:
    """A condition id in one spelling.

    A second-protocol condition is written with or without its last byte, which is zero.
    """
    return condition.lower().ljust(66, "0")


def _apply(markets: Iterable[Market], statuses: Mapping[str, Resolution]) -> list[Market]:
    def status(market: Market) -> Resolution | None:
        return statuses.get(_key(market.condition_id)) or statuses.get(_key(market.question_id))

    return [replace(m, resolution=found) if _is_undecided(m) and (found := status(m)) else m for m in markets]


def _read(data: PublicApi, selector: str, ids: Iterable[str]) -> dict[str, Resolution]:
    """The status of each market that has one, by its condition, or by its question where a row has none."""
    wanted, statuses = list(dict.fromkeys(ids)), {}
    for start in range(0, len(wanted), MOST_IDS):
        query = {selector: ",".join(wanted[start : start + MOST_IDS])}
        try:
            rows = msgspec.json.decode(
                data.read("GET", "/v2/resolutions", params=query).body, type=_Reply
            ).data
        except msgspec.DecodeError as error:
            raise FeedError(f"The Data API's reply is not a list of resolutions: {error}.") from None
        for row in rows:
            if (key := row.condition_id or row.question_id) and row.status in STATUSES:
                statuses[_key(key)] = STATUSES[row.status]
    return statuses
