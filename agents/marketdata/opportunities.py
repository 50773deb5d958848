"""Storing opportunities, and each agent's verdict on them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import ROUND_FLOOR

from django.db import transaction
from django.db.models import F, Q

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
    # When the change that it came from arrived.
    seen_at: datetime = field(default_factory=clock.now, compare=False)
    # Whether the executor has it, so that agents in AUTO need not be woken.
    handed_over: bool = field(default=False, compare=False)


def key_of(group: Group) -> str:
    return hashlib.blake2b(" ".join(group.markets).encode(), digest_size=12).hexdigest()


def title_of(markets: Iterable[Market]) -> str:
    titles = list(dict.fromkeys(market.event.title or market.question for market in markets))
    return titles[0] if len(titles) == 1 else f"{titles[0]} (+{len(titles) - 1})"


def record(feed: StoredFeed, sightings: Mapping[str, Sighting | None]) -> None:
    """Open, update or, given None, close each group's opportunity.

    The feed's agents look at a new one. One whose profit has doubled, in however many steps, may have been
    too small before, and starts a cycle.
    """
    for batch in catalogue.batches(sightings.items()):
        with transaction.atomic():
            news = {
                (command, sighting.handed_over)
                for key, sighting in batch
                if (command := _record(feed, key, sighting)) and sighting
            }
            for command, handed_over in news:
                commands.wake_agents(feed, command, in_auto=not handed_over)
            events.announce(None, "opportunity.changed")


def lapse(feed: StoredFeed, keys: Iterable[str]) -> None:
    """Close opportunities whose end nobody saw, as of when they were last seen."""
    for batch in catalogue.batches(keys):
        feed.opportunities.current().filter(group_key__in=batch).update(closed_at=F("last_seen_at"))
    events.announce(None, "opportunity.changed")


def at(feed: StoredFeed, key: str, moment: datetime) -> Opportunity | None:
    """The group's opportunity that was open at that moment."""
    begun = feed.opportunities.filter(group_key=key, first_seen_at__lte=moment).defer("best")
    return begun.filter(Q(closed_at=None) | Q(closed_at__gte=moment)).order_by("pk").last()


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
    Opportunity.objects.create(feed=feed, group_key=key, first_seen_at=sighting.seen_at, **values)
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
