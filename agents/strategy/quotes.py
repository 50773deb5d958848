"""Pricing and sizing the basket that an agent may open in a group."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property

from agents import messages
from agents.arbitrage.basket import Basket
from agents.arbitrage.opening import best_opening, only
from agents.arbitrage.solver import best_basket
from agents.errors import Refused
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, relations
from agents.markets.book import Book
from agents.markets.market import Market, Outcome
from agents.messages.strategy import Sizing
from agents.models import Agent
from agents.money import CENT, ZERO
from agents.platform import clock, venues
from agents.relations.groups import Group
from agents.risk import checks, failure_chance, limits, net_edge, pauses
from agents.risk.checks import Check
from agents.risk.net_edge import RuledOut
from agents.risk.rulebook import Decision, Rulebook, RuleValues


class Quoter:
    """Quotes baskets for one agent, on its rules, pauses and cash as they are when it is made.

    A person's own trade skips the thresholds and cool-downs, never the net edge, limits or safety checks.
    """

    def __init__(self, agent: Agent, *, by_person: bool = False, rules: Rulebook | None = None) -> None:
        self.agent, self.by_person = agent, by_person
        self.rules = rules or Rulebook(agent)
        self.account = limits.account_state(agent)
        self.blocked = pauses.against_opening(agent, by_person=by_person) | pauses.busy(agent)

    @property
    def feed_now(self) -> datetime:
        return venues.feed_of(self.agent.feed).now()

    def warmed(self) -> "Quoter":
        """Read now what a first quote would, so that it makes no query."""
        _ = self._failure_chance, self.account.by_event, self.account.loss_today
        return self

    def quote(
        self,
        group: Group,
        markets: Mapping[str, Market],
        books: Mapping[str, Book],
        budget: Decimal | None = None,
        outcomes: Collection[Outcome] | None = None,
        solved: Basket | None = None,
    ) -> Quote:
        """The basket with the best net edge that the rules allow, of any outcomes or only of these.

        In AUTO, one that needs only verified relations comes first, as it need not wait for a person.
        `solved` is the group's best basket on these books, where that is known already.
        Raises Refused, with the reason, where there is none.
        """
        if self.agent.mode == Agent.Mode.AUTO and not self.by_person and outcomes is None:
            verified = tuple(relation for relation in group.relations if relation.verified)
            if 0 < len(verified) < len(group.relations):
                with suppress(Refused):
                    return self._quote(replace(group, relations=verified), markets, books, budget)
        return self._quote(group, markets, books, budget, outcomes, solved)

    def _quote(
        self,
        group: Group,
        markets: Mapping[str, Market],
        books: Mapping[str, Book],
        budget: Decimal | None,
        outcomes: Collection[Outcome] | None = None,
        solved: Basket | None = None,
    ) -> Quote:
        offered = books if outcomes is None else only(books, outcomes)
        group, widest = self._widest(group, markets, offered, solved or best_basket(group, markets, offered))
        legs = [markets[market] for market in widest.markets]
        values = self.rules.in_force(legs)
        headroom = self.account.headroom(values, legs, repair=values.repair_allowance)
        if budget is not None and budget < headroom.amount:
            headroom = limits.Headroom(budget, Sizing.ASKED_FOR())
        costs = net_edge.costs_of(self.agent, values, self.feed_now, self._failure_chance)
        least = ZERO if self._skips(values) else values.min_profit or ZERO
        opening = best_opening(
            widest, group, markets, books, costs, budget=headroom.amount, least_profit=least
        )
        if opening is None:
            raise Refused(Sizing.NOTHING_FITS(amount=headroom.amount, limit=headroom.limit))
        net_edge.require_worth_trading(opening, costs)
        basket, edge = opening.basket, opening.edge
        legs = [markets[market] for market in basket.markets]
        verdicts = (
            () if self._skips(values) else tuple(checks.thresholds(basket, legs, values, self.feed_now))
        )
        if failed := [check.detail for check in verdicts if not check.passed]:
            raise RuledOut(messages.join(*failed), edge)
        fits = Check("Limits", True, Sizing.FITS(amount=headroom.amount, limit=headroom.limit))
        # Below this, the net edge would be gone.
        break_even = edge.worst_case_profit - edge.net + CENT
        return Quote(
            basket=basket,
            markets=tuple(legs),
            rule_values=values,
            checks=(*verdicts, fits),
            budget=headroom.amount,
            min_profit=max(edge.worst_case_profit * values.profit_floor / 100, least, break_even),
            annualised_return=basket.annualised_return(self.feed_now),
            top_return=opening.top_return,
            edge=edge,
            quoted_at=clock.now(),
            batching=opening.batching,
        )

    @cached_property
    def _failure_chance(self) -> Decimal:
        return failure_chance.of(self.agent)

    def _widest(
        self, group: Group, markets: Mapping[str, Market], books: Mapping[str, Book], best: Basket | None
    ) -> tuple[Group, Basket]:
        """The best basket at any size, among the markets and relations that may be used."""
        if best is None:
            raise Refused(Sizing.NO_PROFIT())

        @cache
        def obstacle_to(key: str) -> str:
            return self._obstacle(markets[key], books.get(key))

        def usable() -> dict[str, Book]:
            return {key: books[key] for key in group.markets if key in markets and not obstacle_to(key)}

        if obstacle := next(filter(None, map(obstacle_to, best.markets)), ""):
            best = best_basket(group, markets, usable())
            if best is None:
                raise Refused(obstacle)
        values = self.rules.in_force(markets[market] for market in best.markets)
        bases = values.allowed_bases.split()
        if not self._skips(values) and any(relation.basis not in bases for relation in best.relations):
            narrower = replace(
                group, relations=tuple(each for each in group.relations if each.basis in bases)
            )
            if other := best_basket(narrower, markets, usable()):
                return narrower, other
        return group, best

    def _obstacle(self, market: Market, book: Book | None) -> str:
        return (
            self.blocked.get(market.id)
            or checks.why_forbidden(market, self.rules, self.by_person)
            or checks.why_unsafe(market, book, self.rules.in_force([market]), self.feed_now)
        )

    def _skips(self, values: RuleValues) -> bool:
        return self.by_person or values.decision == Decision.ALWAYS


def quote_markets(
    agent: Agent, market_ids: Collection[str], quoter: Quoter, budget: Decimal | None = None
) -> Quote:
    """The best basket in just these markets. Its proof may pass through others."""
    markets = catalogue.markets(agent.feed, market_ids)
    group = relations.group_around(agent.feed, market_ids)
    return quoter.quote(group, markets, venues.fresh_books(agent, markets.values()), budget)
