"""Lets markets that were decoded one by one share their equal parts, which halves the memory they take."""

from typing import Any

from agents.markets.market import Market

_REPEATED = (
    *("event", "rules", "resolution_source", "labels", "neg_risk_group", "fees", "tick", "minimum_shares"),
    *("ends_at", "game_starts_at", "game_id", "sports_type", "line"),
)


class Sharing:
    def __init__(self) -> None:
        self._seen: list[tuple[str, dict[Any, Any]]] = [(name, {}) for name in _REPEATED]

    def of(self, market: Market) -> Market:
        """The same market, with each part replaced by an equal one that was seen before."""
        for name, seen in self._seen:
            if value := getattr(market, name):
                object.__setattr__(market, name, seen.setdefault(value, value))
        return market
