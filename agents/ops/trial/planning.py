"""Choosing the markets for a trial, and pricing the smallest baskets that the venue takes in them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Decimal
from enum import StrEnum
from itertools import combinations

from agents.arbitrage.edge import price_opening
from agents.arbitrage.pricing import fewest_shares
from agents.arbitrage.signing import signed_sale
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, relations
from agents.markets.book import Book
from agents.markets.market import Market, Outcome, Side
from agents.models import Account, Agent
from agents.money import ZERO, total
from agents.platform import clock, venues
from agents.risk import checks, net_edge, pauses
from agents.risk.rulebook import Rulebook

# Each of these trades on an exchange contract of its own.
KINDS = V1, V1_NEG_RISK, V2 = "v1", "v1 neg-risk", "v2"
# How many of the busiest markets of a kind have their books read.
CANDIDATES = 40
# No basket may cost more, so no trial that stops halfway leaves more than this held.
LARGEST_BASKET = Decimal(10)


class Exit(StrEnum):
    """How a round turns its shares back into cash."""

    SELL = "sell"
    MERGE = "merge"
    CONVERT = "convert"


@dataclass(frozen=True, slots=True)
class Round:
    """Buy YES and NO of one market, or to convert, NO of two rivals. Then take the exit."""

    kind: str
    exit: Exit
    # None where no market will do.
    quote: Quote | None = None
    # The spreads and the fees. For a conversion, also what the YES shares that it leaves are worth.
    loss: Decimal = ZERO

    def __str__(self) -> str:
        return f"{self.kind} {self.exit}"


def plan(agent: Agent, budget: Decimal) -> list[Round]:
    """Every round, priced now. Those that would take the losses past the budget are left without a quote."""
    busiest = _candidates(agent)
    books = venues.fresh_books(agent, (market for markets in busiest.values() for market in markets))
    wanted = [Round(kind, way) for kind in KINDS for way in (Exit.SELL, Exit.MERGE)]
    wanted += [Round(kind, Exit.CONVERT) for kind in (V1_NEG_RISK, V2) if agent.converts]
    rounds: list[Round] = []
    for each in wanted:
        left = budget - total(earlier.loss for earlier in rounds)
        priced = (_price(agent, each, markets, books) for markets in _choices(each, busiest[each.kind]))
        affordable = [found for found in priced if found.quote and found.loss <= left]
        # A market with a fee goes first, since it also proves how fees are charged.
        rounds.append(min(affordable, key=lambda found: (not _has_fees(found), found.loss), default=each))
    return rounds


def price_again(agent: Agent, planned: Round) -> Round:
    if planned.quote is None:
        return planned
    markets = planned.quote.markets
    return _price(agent, Round(planned.kind, planned.exit), markets, venues.fresh_books(agent, markets))


def _has_fees(found: Round) -> bool:
    return bool(found.quote and found.quote.basket.fees)


def _candidates(agent: Agent) -> defaultdict[str, list[Market]]:
    """The busiest markets of each kind that the wallet holds nothing of, and that nothing forbids."""
    rules, now = Rulebook(agent), venues.feed_of(agent.feed).now()
    held_up = pauses.against_opening(agent, by_person=False).keys() | pauses.busy(agent).keys()
    owned = agent.balances.filter(account__in=(Account.HELD, Account.EXTERNAL), amount__gt=0)
    tokens = {*owned.values_list("asset", flat=True), *agent.differences}
    found: defaultdict[str, list[Market]] = defaultdict(list)
    for market in sorted(catalogue.listed(agent.feed), key=lambda market: -market.volume):
        kind = V2 if market.version == "v2" else V1_NEG_RISK if market.neg_risk_group else V1
        if len(found[kind]) == CANDIDATES or market.id in held_up or tokens.intersection(market.tokens):
            continue
        any_book = Book(market.id, (), (), now)
        unsafe = checks.why_unsafe(market, any_book, rules.in_force([market]), now)
        if not unsafe and not checks.why_forbidden(market, rules, by_person=True):
            found[kind].append(market)
    return found


def _choices(wanted: Round, markets: Iterable[Market]) -> Iterator[Sequence[Market]]:
    if wanted.exit is not Exit.CONVERT:
        yield from ([market] for market in markets)
        return
    rivals: defaultdict[str, list[Market]] = defaultdict(list)
    for market in markets:
        if market.neg_risk_group and not market.event.charges_to_convert:
            rivals[market.neg_risk_group].append(market)
    for group in rivals.values():
        yield from combinations(group[:5], 2)


def _price(agent: Agent, wanted: Round, markets: Sequence[Market], books: Mapping[str, Book]) -> Round:
    """The round with its smallest basket in these markets, or as it was if they have none."""
    by_id = {market.id: market for market in markets}
    sides = [Side.NO] if wanted.exit is Exit.CONVERT else list(Side)
    outcomes = [Outcome(key, side) for key in by_id for side in sides]
    least = [fewest_shares(by_id[key], books[key], side) if key in books else None for key, side in outcomes]
    if None in least:
        return wanted
    shares = max(filter(None, least)).to_integral_value(ROUND_CEILING)
    terms, now = Rulebook(agent).in_force(markets), venues.feed_of(agent.feed).now()
    terms = replace(terms, repair_allowance=min(terms.repair_allowance, LARGEST_BASKET))
    group = relations.group_around(agent.feed, by_id).relations if len(markets) > 1 else ()
    costs = net_edge.costs_of(agent, terms, now, ZERO)
    opening = price_opening(((outcome, shares) for outcome in outcomes), group, by_id, books, costs)
    if opening is None or opening.basket.outlay > LARGEST_BASKET or opening.basket.worst_payout < shares:
        return wanted
    basket, back = opening.basket, opening.basket.worst_payout
    if wanted.exit is Exit.SELL:
        sales = [signed_sale(by_id[key], books[key], side, shares) for key, side in outcomes]
        if not all(sale and sale.shares == shares for sale in sales):
            return wanted
        back = total(sale.cost - sale.fee for sale in sales if sale)
    quote = Quote(
        basket=basket,
        markets=tuple(markets),
        rule_values=terms,
        checks=(),
        budget=basket.outlay,
        min_profit=basket.worst_case_profit,
        annualised_return=ZERO,
        top_return=ZERO,
        edge=opening.edge,
        quoted_at=clock.now(),
    )
    return replace(wanted, quote=quote, loss=max(basket.outlay - back, ZERO))
