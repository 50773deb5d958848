"""Markets and relations in less memory, for a process that holds those of the whole venue."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, TypeVar

from agents.markets.market import Market
from agents.relations.relation import Relation

T = TypeVar("T", Market, Relation)

_REPEATED = {
    Market: (
        "event",
        "labels",
        "neg_risk_group",
        "fees",
        "tick",
        "minimum_shares",
        "ends_at",
        "game_starts_at",
    ),
    Relation: ("reader", "template", "if_cancelled"),
}


def without_text(market: Market) -> Market:
    """The market with only what a stream, the solver and a title need."""
    return replace(
        market,
        question="" if market.event.title else market.question,
        rules="",
        resolution_source="",
        slug="",
        title="",
        condition_id="",
        question_id="",
        game_id="",
        sports_type="",
        line=None,
        created_at=None,
        opened_at=None,
    )


class Sharing:
    """Lets records that were decoded one by one share their equal parts."""

    def __init__(self) -> None:
        self._seen: defaultdict[str, dict[Any, Any]] = defaultdict(dict)

    def of(self, record: T) -> T:
        """The same record, with each part replaced by an equal one that was seen before."""
        for name in _REPEATED[type(record)]:
            value = getattr(record, name)
            object.__setattr__(record, name, self._seen[name].setdefault(value, value))
        if isinstance(record, Relation):
            for name in ("outcomes", "unread"):
                seen, parts = self._seen[name], getattr(record, name)
                object.__setattr__(record, name, tuple(map(seen.setdefault, parts, parts)))
        return record
