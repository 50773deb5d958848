"""What must hold of a market, and of a basket, before an agent opens it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from agents.arbitrage.basket import Basket
from agents.markets.book import Book
from agents.markets.market import Market, Resolution
from agents.messages.risk import Threshold
from agents.messages.safety import Unsafe
from agents.risk.rulebook import Decision, Rulebook, RuleValues

STALE_AFTER = timedelta(minutes=2)
NEAR_END = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Check:
    """One rule's verdict on one basket."""

    name: str
    passed: bool
    detail: str


def why_forbidden(market: Market, rules: Rulebook, by_person: bool) -> str:
    """Which decision basis forbids opening here, or nothing. Only a specific rule binds a person."""
    decision = rules.specific_decision(market) if by_person else rules.in_force([market]).decision
    forbids = decision in (Decision.WATCH, Decision.NEVER)
    return Unsafe.FORBIDDEN(question=market.question, decision=decision) if forbids else ""


def why_unsafe(market: Market, book: Book | None, values: RuleValues, feed_now: datetime) -> str:
    """Why nobody may open in this market now, or nothing. No decision basis skips this."""
    question = market.question
    if market.resolution is not Resolution.OPEN:
        return Unsafe.RESOLVING(question=question, resolution=market.resolution)
    if not market.tradable:
        return Unsafe.CLOSED(question=question)
    if book is None:
        return Unsafe.NO_BOOK(question=question)
    if feed_now - book.at > STALE_AFTER:
        return Unsafe.STALE_BOOK(question=question)
    if not values.trade_in_play and market.game_starts_at and market.game_starts_at <= feed_now:
        return Unsafe.IN_PLAY(question=question)
    # A game's end date is usually its start, so it says nothing to whoever trades games in play.
    may_be_late = values.trade_near_end or (values.trade_in_play and market.game_starts_at)
    if not may_be_late and market.ends_at and market.ends_at - feed_now <= NEAR_END:
        return Unsafe.NEAR_END(question=question)
    return ""


def thresholds(
    basket: Basket, markets: Sequence[Market], values: RuleValues, feed_now: datetime
) -> Iterator[Check]:
    floors = (
        ("Profit", basket.worst_case_profit, values.min_profit, Threshold.PROFIT),
        ("Return", basket.rate_of_return * 100, values.min_return, Threshold.RETURN),
        (
            "Annualised return",
            basket.annualised_return(feed_now) * 100,
            values.min_annualised_return,
            Threshold.ANNUALISED_RETURN,
        ),
        ("Liquidity", min(market.liquidity for market in markets), values.min_liquidity, Threshold.LIQUIDITY),
        ("Volume", min(market.volume for market in markets), values.min_volume, Threshold.VOLUME),
    )
    for name, value, least, code in floors:
        if least is not None:
            yield Check(name, value >= least, code(value=value, least=least))
    if (most := values.max_lock_up_days) is not None:
        days = basket.days_locked(feed_now)
        yield Check("Lock-up", days <= most, Threshold.LOCK_UP(days=days, most=most))
    bases, allowed = sorted({relation.basis for relation in basket.relations}), values.allowed_bases.split()
    detail = Threshold.BASES(
        bases=", ".join(bases) or Threshold.NO_BASIS(), allowed=", ".join(allowed) or Threshold.NO_BASIS()
    )
    yield Check("Relation bases", set(bases) <= set(allowed), detail)
