"""One group's page: its prices and relations, each of which can be confirmed or distrusted."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents.access import permissions
from agents.arbitrage.screen import violated
from agents.errors import NotFound
from agents.marketdata import addresses, trust, wording
from agents.markets.market import Market
from agents.models import StoredMarket, StoredRelation
from agents.models.relations import TRUSTED
from agents.relations.relation import Kind, Relation
from agents.research.cards import BASES
from dashboard import clusters, prices, unread
from dashboard.actions import action
from dashboard.charts import relation_map
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PAGE_SIZE = 12
# A relation's other outcomes are folded away.
MOST_NAMED = 4
KINDS = {
    Kind.IMPLIES: _("The first implies the second"),
    Kind.EQUIVALENT: _("All or none"),
    Kind.AT_MOST_ONE: _("At most one"),
    Kind.AT_LEAST_ONE: _("At least one"),
    Kind.EXACTLY_ONE: _("Exactly one"),
}


@dataclass(frozen=True)
class DrawnRelation:
    row: StoredRelation
    relation: Relation
    # By how much a share the best prices break it, before fees.
    broken_by: Decimal
    line: relation_map.Line
    # Its place in the group, from 1.
    number: int


def _market(view: ViewState) -> StoredMarket:
    asked = view.query.get("market", "")
    if asked.isprintable() and (found := view.agent.feed.markets.filter(venue_id=asked).first()):
        return found
    raise NotFound(gettext("This agent's feed has no such market."))


def summary(view: ViewState) -> Context:
    row = _market(view)
    members = list(clusters.markets_around(row).only("venue_id"))
    ids = {member.venue_id for member in members}
    opportunities = (
        view.agent.feed.opportunities.current().order_by("-profit").values_list("pk", "market_ids")
    )
    return {
        "market": row.market,
        "markets": len(members),
        "opportunity": next((pk for pk, markets in opportunities if not ids.isdisjoint(markets)), None),
        **clusters.relations_among(members).aggregate(
            relations=Count("pk"), untrusted=Count("pk", filter=~TRUSTED)
        ),
    }


def drawing(view: ViewState, *, priced: bool = False) -> Context:
    members = list(clusters.markets_around(_market(view)))
    markets = {member.venue_id: member.market for member in members}
    quoted = prices.read(view.agent.feed, markets.values()) if priced else prices.Prices()
    stored = clusters.relations_among(members).select_related("confirmed_by", "distrusted_by").order_by("pk")
    # A relation that was added since the markets were read may reach outside them.
    rows = [(row, each) for row in stored if markets.keys() >= set((each := row.relation).markets)]
    relations = [relation for _row, relation in rows]
    ordered = _in_reading_order(markets.values(), relations)
    chart = relation_map.draw([market.id for market in ordered], relations)
    drawn = [
        DrawnRelation(row, each, violated(each, quoted.books) if quoted.books else Decimal(0), line, number)
        for number, ((row, each), line) in enumerate(zip(rows, chart.lines, strict=True), 1)
    ]
    broken = [item for item in drawn if item.broken_by]
    tabs = {"broken": broken, "untrusted": [item for item in drawn if not item.relation.trusted]}
    listed = tabs.get(view.query.get("show", ""), drawn)
    chosen = next((item for item in drawn if item.row.key == view.query.get("relation")), None)
    its_page = listed.index(chosen) // PAGE_SIZE + 1 if chosen and chosen in listed else 1
    page = Paginator(listed, PAGE_SIZE).get_page(view.query.get("page", its_page))
    market = markets[view.query.get("market", "")]
    return {
        "market": market,
        "address": addresses.address_of(view.agent.feed, market),
        "priced": priced,
        "problem": quoted.problem,
        "chart": chart,
        "rows": list(zip(map(quoted.of, ordered), _names(ordered), _event_names(ordered), strict=True)),
        "relations": sorted(drawn, key=lambda item: (item is chosen, bool(item.broken_by))),
        "chosen": chosen,
        "chosen_markets": set(chosen.relation.markets if chosen else ()),
        "tabs": tabs,
        "page": page,
        "listed": [_described(item, markets) for item in page],
    }


def _in_reading_order(markets: Collection[Market], relations: Sequence[Relation]) -> list[Market]:
    """Sort by event, or by name where that makes the lines much shorter (one golfer's markets)."""
    by_event = sorted(
        markets, key=lambda each: (each.event.id, _ends(each), _natural(each.question), each.id)
    )
    by_name = sorted(by_event, key=lambda each: _natural(each.title))
    return by_name if 2 * _length(by_name, relations) < _length(by_event, relations) else by_event


def _ends(market: Market) -> float:
    return market.ends_at.timestamp() if market.ends_at else 0


def _natural(text: str) -> list[object]:
    """A sort key that orders numbers by value, so that a ladder's rungs are in order."""
    parts = re.split(r"(\d+(?:\.\d+)?)", text.replace(",", ""))
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _length(markets: Sequence[Market], relations: Sequence[Relation]) -> int:
    rows = {market.id: row for row, market in enumerate(markets)}
    spans = ([rows[market] for market in relation.markets] for relation in relations)
    return sum(max(span) - min(span) for span in spans)


def _names(markets: Sequence[Market]) -> list[str]:
    """Each market's short name, or its question where the name would not tell it from another."""
    uses = Counter((market.event.title, market.title) for market in markets)
    return [
        market.title if market.title and uses[market.event.title, market.title] == 1 else market.question
        for market in markets
    ]


def _event_names(markets: Sequence[Market]) -> list[str]:
    """The events' titles, without the leading words that they all share."""
    titles = [market.event.title.split() for market in markets]
    if all(title == titles[0] for title in titles):
        return [""] * len(titles)
    alike = [len(set(words)) == 1 for words in zip(*titles, strict=False)]
    # The shortest title keeps at least its last word.
    shared = [*alike[:-1], False].index(False)
    return [" ".join(["…", *title[shared:]] if shared > 1 else title) for title in titles]


def _described(item: DrawnRelation, markets: dict[str, Market]) -> Context:
    outcomes = [(markets[key], markets[key].label(side)) for key, side in item.relation.outcomes]
    return {
        "row": item.row,
        "number": item.number,
        "meaning": wording.of_relation(item.relation, markets),
        "reason": wording.reason_of(item.relation),
        "broken_by": item.broken_by,
        "kind": KINDS[item.relation.kind],
        "basis": BASES[item.relation.basis] if item.row.basis != "model" else gettext("a model's reading"),
        "outcomes": outcomes[:MOST_NAMED],
        "others": outcomes[MOST_NAMED:],
        "cancellation_differs": item.relation.cancellation_differs,
        "passages": [] if item.row.verified else unread.passages(item.relation, markets),
    }


def _relation(user: User, relation_id: int) -> StoredRelation:
    rows = StoredRelation.objects.filter(feed__in=permissions.visible_agents(user).values("feed"))
    if row := rows.filter(pk=relation_id).first():
        return row
    raise NotFound(gettext("There is no such relation on your agents' feeds."))


@action
def distrust(request: HttpRequest, user: User, relation_id: int) -> str:
    trust.distrust(user, _relation(user, relation_id))
    return gettext("Distrusted. Nothing will open on it.")


page = Page(
    "group/page.html",
    (Region("summary", "group/summary.html", summary, ("relation", "opportunity")),),
    context=drawing,
    section="relations",
)

urlpatterns = [
    path("relations/group/", page, name="group"),
    path(
        "relations/group/prices/",
        Page("group/drawing.html", context=lambda view: drawing(view, priced=True)),
        name="group-prices",
    ),
    path("relations/<int:relation_id>/distrust/", distrust, name="distrust-relation"),
]
