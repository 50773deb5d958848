"""Storing opportunities, and each agent's verdict on them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_FLOOR

from django.db import transaction
from django.db.models import F

from agents.arbitrage.basket import Basket
from agents.arbitrage.edge import Edge
from agents.marketdata import catalogue
from agents.markets.market import Market
from agents.models import Agent, Opportunity, StoredFeed, Verdict
from agents.models.fields import to_json
from agents.money import MILLIONTH
from agents.platform import clock, commands, events
from agents.relations.groups import Group


@dataclass(frozen=True, slots=True)
class Sighting:
    group: Group
    basket: Basket
    title: str


def key_of(group: Group) -> str:
    return hashlib.blake2b(" ".join(group.markets).encode(), digest_size=12).hexdigest()


def title_of(markets: Iterable[Market]) -> str:
    titles = list(dict.fromkeys(market.event.title or market.question for market in markets))
    return titles[0] if len(titles) == 1 else f"{titles[0]} (and {len(titles) - 1} more)"


def record(feed: StoredFeed, sightings: Mapping[str, Sighting | None]) -> None:
    """Open, update or, given None, close each group's opportunity.

    The feed's agents look at a new one. One whose profit has doubled, in however many steps, may have been
    too small before, and starts a cycle.
    """
    for batch in catalogue.batches(sightings.items()):
        with transaction.atomic():
            for command in filter(None, {_record(feed, key, sighting) for key, sighting in batch}):
                commands.wake_agents(feed, command)
            events.announce(None, "opportunity.changed")


def lapse(feed: StoredFeed, keys: Iterable[str]) -> None:
    """Close opportunities whose end nobody saw, as of when they were last seen."""
    for batch in catalogue.batches(keys):
        feed.opportunities.current().filter(group_key__in=batch).update(closed_at=F("last_seen_at"))
    events.announce(None, "opportunity.changed")


def _record(feed: StoredFeed, key: str, sighting: Sighting | None) -> str | None:
    """Store one group's state, and return the command that the feed's agents should run."""
    row, now = feed.opportunities.current().filter(group_key=key), clock.now()
    if sighting is None:
        row.update(closed_at=now, last_seen_at=now)
        return None
    profit = sighting.basket.worst_case_profit.quantize(MILLIONTH, ROUND_FLOOR)
    lowest = row.values_list("lowest_profit", flat=True).first()
    is_news = lowest is None or profit >= 2 * lowest
    values = {
        "title": sighting.title,
        "market_ids": list(sighting.group.markets),
        "relation_keys": [relation.key for relation in sighting.group.relations],
        "best": to_json(sighting.basket),
        "profit": profit,
        "lowest_profit": profit if lowest is None or is_news else min(profit, lowest),
        "last_seen_at": now,
    }
    if lowest is not None:
        row.update(**values)
        return "cycle" if is_news else None
    Opportunity.objects.create(feed=feed, group_key=key, first_seen_at=now, **values)
    return "look"


@transaction.atomic
def record_verdicts(
    agent: Agent, reasons: Mapping[int, str], edges: Mapping[int, Edge], proposed: Iterable[int]
) -> None:
    """Keep, by opportunity id, why the agent did or did not act. An unchanged reason writes nothing."""
    known = {each.opportunity_id: each for each in agent.verdicts.filter(opportunity__in=reasons)}
    acted = set(proposed) | {key for key, verdict in known.items() if verdict.proposed}
    Verdict.objects.bulk_create(
        [
            Verdict(
                agent=agent,
                opportunity_id=key,
                proposed=key in acted,
                reason=text,
                edge_parts=to_json(edges.get(key)),
                updated_at=clock.now(),
            )
            for key, text in reasons.items()
            if key not in known or known[key].reason != text
        ],
        update_conflicts=True,
        update_fields=["proposed", "reason", "edge_parts", "updated_at"],
        unique_fields=["agent", "opportunity"],
    )
    if found := len(reasons) - len(known):
        Agent.objects.filter(pk=agent.pk).update(opportunities_found=F("opportunities_found") + found)
