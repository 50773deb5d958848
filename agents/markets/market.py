import hashlib
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple

from agents.markets.fees import NO_FEES, FeeSchedule
from agents.text import one_line, printable, shorten

# The venue refuses a marketable buy below this many dollars.
MINIMUM_BUY = Decimal(1)
# In seconds, for a game in play whose market states none.
USUAL_DELAY = 1
# In characters. The longest rules seen on the venue have a few thousand.
LONGEST_RULES_KEPT = 100_000


class Side(StrEnum):
    """Outcome 0 of a market is YES and outcome 1 is NO, whatever their labels."""

    YES = "yes"
    NO = "no"

    @property
    def slot(self) -> int:
        return 0 if self is Side.YES else 1

    @property
    def opposite(self) -> "Side":
        return Side.NO if self is Side.YES else Side.YES


class Outcome(NamedTuple):
    market: str
    side: Side = Side.YES

    def __str__(self) -> str:
        return f"{self.market}:{self.side}"

    @property
    def opposite(self) -> "Outcome":
        return Outcome(self.market, self.side.opposite)


class Resolution(StrEnum):
    OPEN = "open"
    PROPOSED = "proposed"
    DISPUTED = "disputed"
    RESOLVED = "resolved"


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    slug: str = ""
    title: str = ""
    tags: tuple[str, ...] = ()
    # An augmented neg-risk event holds placeholders that can be named later, and win.
    augmented: bool = False
    # Whether the venue takes a fee from a neg-risk conversion.
    charges_to_convert: bool = False

    def __post_init__(self) -> None:
        _make_safe(self, ("slug", "title"))
        object.__setattr__(self, "tags", tuple(map(one_line, self.tags)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Market:
    id: str
    event: Event
    question: str
    rules: str = ""
    resolution_source: str = ""
    slug: str = ""
    # Its short name within the event, and the names of its two outcomes.
    title: str = ""
    labels: tuple[str, str] = ("Yes", "No")

    version: Literal["v1", "v2"] = "v1"
    condition_id: str = ""
    question_id: str = ""
    tokens: tuple[str, str] = ("", "")
    # Markets that share this key have at most one winner.
    neg_risk_group: str = ""
    neg_risk_other: bool = False

    fees: FeeSchedule = NO_FEES
    tick: Decimal = Decimal("0.01")
    minimum_shares: Decimal = Decimal(5)
    # Active, not closed, not archived, with an order book, and accepting orders.
    tradable: bool = True
    closed: bool = False
    resolution: Resolution = Resolution.OPEN
    # What a YES share and a NO share pay. Known only for a market that settled YES, NO or 50-50.
    payouts: tuple[Decimal, Decimal] | None = None
    liquidity: Decimal = Decimal(0)
    volume: Decimal = Decimal(0)

    created_at: datetime | None = None
    # The venue's `startDate`: when it opened for trading, which can be days after it was created.
    opened_at: datetime | None = None
    # The venue's `endDate`: a guide to when cash returns. The deadline itself is in the rules.
    ends_at: datetime | None = None
    game_starts_at: datetime | None = None
    game_id: str = ""
    sports_type: str = ""
    line: Decimal | None = None
    # The venue's `secondsDelay`. See `order_delay`.
    seconds_delay: int = 0

    def __post_init__(self) -> None:
        """Strangers write a market's text. It is made safe here, whether it was fetched or stored."""
        _make_safe(self, ("question", "resolution_source", "slug", "title", "sports_type"))
        object.__setattr__(self, "labels", tuple(map(one_line, self.labels)))
        object.__setattr__(self, "rules", _safe_rules(self.rules))

    def token(self, side: Side) -> str:
        return self.tokens[side.slot]

    @property
    def is_open(self) -> bool:
        """Whether it has neither closed nor had a result proposed."""
        return not self.closed and self.resolution is Resolution.OPEN

    def order_delay(self, now: datetime) -> timedelta:
        """How long the venue holds an order before it meets the book, as it does once a game has begun."""
        in_play = self.game_starts_at is not None and self.game_starts_at <= now
        return timedelta(seconds=(self.seconds_delay or USUAL_DELAY) if in_play else 0)

    def label(self, side: Side) -> str:
        return self.labels[side.slot]

    def same_terms(self, other: "Market") -> bool:
        """Whether the two differ in nothing but volume and liquidity."""
        return self is other or _terms(self) == _terms(other)

    @property
    def terms_hash(self) -> int:
        """Within one process, the same for two markets that have the same terms."""
        return hash(_terms(self))

    @property
    def result(self) -> Side | None:
        """The winner of a plain settlement. A 50-50 or a fraction has none."""
        if self.payouts is None:
            return None
        return next((side for side in Side if self.payouts[side.slot] == 1), None)

    @property
    def text_hash(self) -> str:
        """Changes when the words that decide the market change."""
        words = (self.question, self.rules, self.resolution_source, self.title, *self.labels)
        return hashlib.blake2b("\0".join(words).encode(errors="replace"), digest_size=12).hexdigest()


_terms = attrgetter(*(field.name for field in fields(Market) if field.name not in ("volume", "liquidity")))


def _make_safe(record: Event | Market, names: tuple[str, ...]) -> None:
    for name in names:
        object.__setattr__(record, name, one_line(getattr(record, name)))


# Siblings mostly share their rules and arrive together.
@lru_cache(maxsize=64)
def _safe_rules(rules: str) -> str:
    return printable(shorten(rules, LONGEST_RULES_KEPT))
