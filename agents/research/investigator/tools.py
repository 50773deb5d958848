"""The tools that only read. Each returns text for the model, or raises an error that it can act on."""

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.db.models import Case, When

from agents.errors import NotFound, Refused
from agents.execution import trade_terms
from agents.guard.embeddings import words_of
from agents.marketdata import catalogue
from agents.models import Agent, StoredFeed, StoredMarket
from agents.money import at_least, dollars
from agents.strategy import quotes

MOST_LISTED = 10
MOST_WORDS = 12
MOST_MARKETS = 30
LONGEST_RULES = 6_000


def markets_named(feed: StoredFeed, ids: Sequence[str]) -> list[StoredMarket]:
    if not 0 < len(ids) <= MOST_MARKETS:
        raise Refused(f"Name from 1 to {MOST_MARKETS} markets.")
    rows = catalogue.rows(feed, ids)
    if missing := [each[:40] for each in ids if each not in rows]:
        raise NotFound(f"There is no market with the id {', '.join(missing)}.")
    return [rows[each] for each in ids]


def search_markets(feed: StoredFeed, query: str) -> str:
    """The open markets whose questions have most of these words. Longer words count for more."""
    words = sorted(words_of(query), key=lambda word: (-len(word), word))[:MOST_WORDS]
    if not words:
        raise Refused("The query has no word to search for.")
    score: Any = sum(Case(When(question__icontains=word, then=len(word)), default=0) for word in words)
    found = feed.markets.filter(listed=True).alias(score=score).filter(score__gt=0).order_by("-score", "-pk")
    rows = found.values_list("venue_id", "question")[:MOST_LISTED]
    return _as_data([{"market": market, "question": question} for market, question in rows])


def read_rules(row: StoredMarket) -> str:
    market = row.market
    cut = " [The rest is cut off.]" if len(market.rules) > LONGEST_RULES else ""
    facts = {
        "market": market.id,
        "question": market.question,
        "yes_means": market.labels[0],
        "no_means": market.labels[1],
        "event": market.event.title,
        "created": market.created_at and market.created_at.date().isoformat(),
        "result": market.result,
        "source": market.resolution_source,
        "rules": market.rules[:LONGEST_RULES] + cut,
    }
    return _as_data({name: value for name, value in facts.items() if value})


def list_relations(row: StoredMarket) -> str:
    stored = row.relations.filter(current=True).order_by("pk")[:MOST_LISTED]
    return _as_data(
        [
            {"kind": each.kind, "outcomes": each.outcomes[:MOST_MARKETS], "trusted": each.trusted}
            for each in stored
        ]
    )


def price(agent: Agent, ids: Sequence[str], budget: float | None) -> trade_terms.Quote:
    """Price markets as for a person: on trusted relations only, and within the agent's limits."""
    markets_named(agent.feed, ids)
    if budget is not None and not 0 < budget < 10**12:
        raise Refused("The budget must be an amount above zero.")
    amount = None if budget is None else Decimal(str(budget))
    return quotes.quote_markets(agent, ids, quotes.Quoter(agent, by_person=True), amount)


def describe(quote: trade_terms.Quote) -> str:
    basket = quote.basket
    legs = "; ".join(f"{leg.shares} of {leg.outcome} at up to {leg.limit}" for leg in basket.legs)
    return f"Buy {legs}. It costs {dollars(basket.outlay)}, for a sure {at_least(basket.worst_case_profit)}."


def _as_data(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
