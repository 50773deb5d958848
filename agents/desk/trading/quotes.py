"""Pricing and sizing the basket that an agent may open in a group."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from agents.arbitrage.basket import Basket
from agents.arbitrage.pricing import price_sale
from agents.arbitrage.signing import as_signed
from agents.arbitrage.solver import best_basket
from agents.desk import clock, venues
from agents.desk.errors import Refused
from agents.desk.policy import checks, limits, pauses
from agents.desk.policy.checks import Check
from agents.desk.policy.rulebook import Decision, Rulebook, Terms
from agents.desk.watching import catalogue, relations
from agents.markets.book import Book
from agents.markets.market import Market, Outcome, Side
from agents.models import Agent
from agents.money import CENT, ZERO, dollars, total
from agents.relations.groups import Group


@dataclass(frozen=True, slots=True)
class Quote:
    """A basket as it would be signed, and what an approver needs to judge it."""

    basket: Basket
    markets: tuple[Market, ...]
    terms: Terms
    checks: tuple[Check, ...]
    # The most that limits, and whoever asked, let it cost.
    budget: Decimal
    min_profit: Decimal
    annualised_return: Decimal
    leg_risk: Decimal
    quoted_at: datetime

    @property
    def max_cost(self) -> Decimal:
        """Prices may slip as far as the minimum profit, but never past the budget."""
        return min(self.budget, self.basket.outlay + self.basket.worst_case_profit - self.min_profit)


class Quoter:
    """Quotes for one agent, on its rules, holds and cash as they stand when it is made.

    A person's own trade skips the thresholds and cool-downs, never the limits or the safety checks.
    """

    def __init__(self, agent: Agent, *, by_person: bool = False, rules: Rulebook | None = None) -> None:
        self.by_person = by_person
        self.rules = rules or Rulebook(agent)
        self.standing = limits.standing(agent)
        self.feed_now = venues.feed_of(agent.feed).now()
        self.held_up = pauses.against_opening(agent, by_person=by_person) | pauses.busy(agent)

    def quote(
        self,
        group: Group,
        markets: Mapping[str, Market],
        books: Mapping[str, Book],
        budget: Decimal | None = None,
    ) -> Quote:
        """The best basket that the rules allow. Raises Refused, with the reason, where there is none."""
        group, widest = self._widest(group, markets, books)
        legs = [markets[market] for market in widest.markets]
        terms = self.rules.terms(legs)
        room = self.standing.room(terms, legs, repair=terms.repair_allowance)
        if budget is not None and budget < room.amount:
            room = limits.Room(budget, "the size asked for")
        outcomes = [leg.outcome for leg in widest.legs]
        basket = signed_basket(group, markets, only(books, outcomes), room.amount)
        if basket is None:
            raise Refused(f"No profitable basket fits in {dollars(room.amount)}, which {room.limit} leaves.")
        legs = [markets[market] for market in basket.markets]
        verdicts = () if self._skips(terms) else tuple(checks.thresholds(basket, legs, terms, self.feed_now))
        if failed := [check.detail for check in verdicts if not check.passed]:
            raise Refused(" ".join(failed))
        fits = Check("Limits", True, f"It fits in {dollars(room.amount)}, which {room.limit} leaves.")
        rule_floor = ZERO if self._skips(terms) else terms.min_profit or ZERO
        return Quote(
            basket=basket,
            markets=tuple(legs),
            terms=terms,
            checks=(*verdicts, fits),
            budget=room.amount,
            min_profit=max(basket.worst_case_profit * terms.profit_floor / 100, rule_floor, CENT),
            annualised_return=basket.annualised_return(self.feed_now),
            leg_risk=_leg_risk(basket, markets, books),
            quoted_at=clock.now(),
        )

    def _widest(
        self, group: Group, markets: Mapping[str, Market], books: Mapping[str, Book]
    ) -> tuple[Group, Basket]:
        """The best basket at any size, among the markets and relations that may be used."""
        best = best_basket(group, markets, books)
        if best is None:
            raise Refused("On fresh books there is no sure profit left.")
        obstacles = {
            key: self._obstacle(markets[key], books.get(key)) for key in group.markets if key in markets
        }
        usable = {key: books[key] for key, obstacle in obstacles.items() if not obstacle}
        if obstacle := next(filter(None, map(obstacles.get, best.markets)), ""):
            best = best_basket(group, markets, usable)
            if best is None:
                raise Refused(obstacle)
        terms = self.rules.terms(markets[market] for market in best.markets)
        bases = terms.allowed_bases.split()
        if not self._skips(terms) and any(relation.basis not in bases for relation in best.relations):
            narrower = replace(group, relations=tuple(tie for tie in group.relations if tie.basis in bases))
            if other := best_basket(narrower, markets, usable):
                return narrower, other
        return group, best

    def _obstacle(self, market: Market, book: Book | None) -> str:
        if reason := self.held_up.get(market.id):
            return reason
        terms = self.rules.terms([market])
        decision = self.rules.specific_decision(market) if self.by_person else terms.decision
        if decision in (Decision.WATCH, Decision.NEVER):
            return f'The rule for "{market.question}" says {decision}.'
        return checks.why_unsafe(market, book, terms, self.feed_now)

    def _skips(self, terms: Terms) -> bool:
        return self.by_person or terms.decision == Decision.ALWAYS


def quote_markets(
    agent: Agent, market_ids: Collection[str], quoter: Quoter, budget: Decimal | None = None
) -> Quote:
    """The best basket in just these markets. Its proof may pass through others."""
    markets = catalogue.markets(agent.feed, market_ids)
    group = relations.group_around(agent.feed, market_ids)
    return quoter.quote(group, markets, venues.fresh_books(agent, markets.values()), budget)


def signed_basket(
    group: Group, markets: Mapping[str, Market], books: Mapping[str, Book], budget: Decimal
) -> Basket | None:
    """The best basket that still fits the budget once its orders are rounded for signing."""
    allowed = budget
    for _ in range(4):
        basket = best_basket(group, markets, books, budget=allowed)
        signed = as_signed(basket, markets, books) if basket else None
        if basket is None or signed is None or signed.outlay <= budget:
            return signed
        allowed = basket.outlay - (signed.outlay - budget) - CENT * len(signed.legs)
    return None


def only(books: Mapping[str, Book], outcomes: Collection[Outcome]) -> dict[str, Book]:
    """The books with nothing for sale but these outcomes."""
    return {
        key: replace(
            book,
            asks=book.asks if Outcome(key, Side.YES) in outcomes else (),
            bids=book.bids if Outcome(key, Side.NO) in outcomes else (),
        )
        for key in {outcome.market for outcome in outcomes}
        if (book := books.get(key))
    }


def _leg_risk(basket: Basket, markets: Mapping[str, Market], books: Mapping[str, Book]) -> Decimal:
    """What selling back every leg but one would lose. Shares that nobody bids for count as lost."""
    losses = []
    for leg in basket.legs:
        sale = price_sale(markets[leg.market], books[leg.market], leg.side, leg.shares)
        losses.append(leg.cost + leg.fee - (sale.cost - sale.fee if sale else ZERO))
    return max(total(losses) - min(losses), ZERO)
