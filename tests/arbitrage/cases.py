"""Groups to test with: written out, or drawn from a seed."""

from decimal import Decimal
from typing import NamedTuple

from agents.arbitrage.pricing import price_buy
from agents.markets.market import Outcome, Side
from agents.relations.groups import Group
from agents.relations.relation import Kind, Relation
from tests.arbitrage.brute_force import allowed_worlds
from tests.factories import book, market


class Case(NamedTuple):
    group: Group
    markets: dict
    books: dict


def outcome(text):
    """ "a" is YES on market a, and "~a" is NO on it."""
    return Outcome(text.lstrip("~"), Side.NO if text.startswith("~") else Side.YES)


def related(kind, *outcomes, **fields):
    return Relation(Kind(kind), tuple(map(outcome, outcomes)), **fields)


def case(relations, *books, **market_fields):
    names = {name for relation in relations for name in relation.markets} | {book.market for book in books}
    markets = {name: market(name, **market_fields) for name in sorted(names)}
    return Case(Group(tuple(markets), tuple(relations)), markets, {book.market: book for book in books})


def inverted_pair(**market_fields):
    """A implies B, yet A is bid 0.60 and B is offered at 0.50: ten cents on each of 100 shares."""
    return case(
        [related("implies", "a", "b")], book("a", bids="0.60"), book("b", asks="0.50"), **market_fields
    )


def leg(case, text, shares):
    name, side = outcome(text)
    return price_buy(case.markets[name], case.books[name], side, Decimal(shares))


def holdings(basket):
    return {("~" if leg.side is Side.NO else "") + leg.market: leg.shares for leg in basket.legs}


def random_relations(rng, names):
    relations = []
    for _ in range(rng.randint(1, len(names) + 1)):
        kind = rng.choice([*Kind, Kind.IMPLIES, Kind.IMPLIES, Kind.AT_MOST_ONE])
        size = 2 if kind in (Kind.IMPLIES, Kind.EQUIVALENT) else rng.randint(2, min(5, len(names)))
        relations.append(related(kind, *(rng.choice(["", "", "", "~"]) + n for n in rng.sample(names, size))))
    return relations


def random_case(rng, *, noise):
    """Books around the chances of a random mix of allowed worlds. Without noise, they are coherent."""
    names = list("abcdefgh")[: rng.randint(2, 8)]
    while not (worlds := allowed_worlds(relations := random_relations(rng, names), names)):
        pass
    mix = rng.choices(worlds, k=5) * 10 + rng.choices(worlds, k=50)
    markets, books = {}, {}
    for name in names:
        cents = sum(Outcome(name) in world for world in mix) + rng.randint(-noise, noise)
        markets[name] = market(name, fee_rate=rng.choice([0, 0, 0.03, 0.07]), tradable=rng.random() > 0.05)
        if rng.random() > 0.1:
            books[name] = book(name, _levels(rng, cents, -1), _levels(rng, cents, +1))
    return Case(Group(tuple(names), tuple(relations)), markets, books)


def _levels(rng, cents, direction):
    prices = [cents + direction * step for step in rng.sample(range(6), rng.randint(0, 4))]
    sizes = (rng.choice([rng.randint(50, 800), rng.randint(500, 20_000)]) / 100 for _ in prices)
    return {price / 100: size for price, size in zip(prices, sizes, strict=True) if 0 < price < 100}
