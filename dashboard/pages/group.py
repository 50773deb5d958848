"""One group, drawn with its prices and the ties that they break. Each tie can be confirmed or distrusted."""

import re
from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents.arbitrage.screen import violated
from agents.desk import access, opportunities, trust
from agents.desk.errors import NotFound
from agents.markets.market import Market
from agents.models import StoredMarket, StoredRelation
from agents.models.relations import TRUSTED
from agents.relations.relation import Kind, Relation
from dashboard import clusters, prices
from dashboard.actions import action
from dashboard.cards import BASES
from dashboard.charts import ties as metro
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.visits import Visit

PAGE_SIZE = 12
# A tie of more outcomes than this is read from the drawing.
MOST_NAMED = 4
KINDS = {
    Kind.IMPLIES: _("The first implies the second"),
    Kind.EQUIVALENT: _("All or none"),
    Kind.AT_MOST_ONE: _("At most one"),
    Kind.AT_LEAST_ONE: _("At least one"),
    Kind.EXACTLY_ONE: _("Exactly one"),
}


@dataclass(frozen=True)
class Tie:
    row: StoredRelation
    relation: Relation
    # By how much a share the best prices break it, before fees.
    broken_by: Decimal
    line: metro.Line


def _market(visit: Visit) -> StoredMarket:
    asked = visit.query.get("market", "")
    if asked.isprintable() and (found := visit.agent.feed.markets.filter(venue_id=asked).first()):
        return found
    raise NotFound(gettext("This agent's feed has no such market."))


def summary(visit: Visit) -> Context:
    row = _market(visit)
    members = list(clusters.markets_around(row).only("venue_id"))
    ids = {member.venue_id for member in members}
    spells = opportunities.current(visit.agent.feed).order_by("-profit").values_list("pk", "market_ids")
    return {
        "market": row.market,
        "markets": len(members),
        "spell": next((pk for pk, markets in spells if not ids.isdisjoint(markets)), None),
        **clusters.ties_among(members).aggregate(ties=Count("pk"), untrusted=Count("pk", filter=~TRUSTED)),
    }


def drawing(visit: Visit, *, priced: bool = False) -> Context:
    members = list(clusters.markets_around(_market(visit)))
    markets = {member.venue_id: member.market for member in members}
    asked, ordered = markets[visit.query.get("market", "")], sorted(markets.values(), key=_reading_order)
    quoted = prices.read(visit.agent.feed, ordered) if priced else prices.Prices()
    stored = clusters.ties_among(members).select_related("confirmed_by", "distrusted_by").order_by("pk")
    # A relation that was added since the markets were read may reach outside them.
    rows = [(row, tie) for row in stored if markets.keys() >= set((tie := row.relation).markets)]
    chart = metro.draw([market.id for market in ordered], [tie for _row, tie in rows])
    ties = [
        Tie(row, tie, violated(tie, quoted.books) if quoted.books else Decimal(0), line)
        for (row, tie), line in zip(rows, chart.lines, strict=True)
    ]
    broken = [tie for tie in ties if tie.broken_by]
    tabs = {"broken": broken, "untrusted": [tie for tie in ties if not tie.relation.trusted]}
    listed = tabs.get(visit.query.get("ties", ""), ties)
    page = Paginator(listed, PAGE_SIZE).get_page(visit.query.get("page"))
    return {
        "market": asked,
        "priced": priced,
        "problem": quoted.problem,
        "chart": chart,
        "rows": [(quoted.of(market), _name(market, asked)) for market in ordered],
        "broken_markets": {market for tie in broken for market in tie.relation.markets},
        "ties": sorted(ties, key=lambda tie: bool(tie.broken_by)),
        "tabs": tabs,
        "page": page,
        "listed": [_described(tie, markets) for tie in page],
    }


def _reading_order(market: Market) -> tuple[object, ...]:
    """Numbers sort by value, so that the rungs of a ladder stand in order."""
    parts = re.split(r"(\d+(?:\.\d+)?)", market.question.replace(",", ""))
    words = [float(part) if index % 2 else part for index, part in enumerate(parts)]
    return market.event.id, market.ends_at.timestamp() if market.ends_at else 0, words, market.id


def _name(market: Market, beside: Market) -> str:
    """Its short name is enough within the event that the page is named after."""
    return market.title if market.title and market.event.id == beside.event.id else market.question


def _described(tie: Tie, markets: dict[str, Market]) -> Context:
    named = tie.relation.outcomes if len(tie.relation.outcomes) <= MOST_NAMED else ()
    return {
        "row": tie.row,
        "broken_by": tie.broken_by,
        "kind": KINDS[tie.relation.kind],
        "basis": BASES[tie.relation.basis] if tie.row.basis != "model" else gettext("a model's reading"),
        "outcomes": [(markets[key], markets[key].label(side)) for key, side in named],
        "cancellation_differs": tie.relation.cancellation_differs,
    }


def _relation(user: User, relation_id: int) -> StoredRelation:
    rows = StoredRelation.objects.filter(feed__in=access.visible_agents(user).values("feed"))
    if row := rows.filter(pk=relation_id).first():
        return row
    raise NotFound(gettext("There is no such relation on your agents' feeds."))


@action
def confirm(request: HttpRequest, user: User, relation_id: int) -> str:
    trust.confirm(user, _relation(user, relation_id))
    return gettext("Confirmed. It may be traded on.")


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
        Page("group/drawing.html", context=lambda visit: drawing(visit, priced=True)),
        name="group-prices",
    ),
    path("relations/<int:relation_id>/confirm/", confirm, name="confirm-relation"),
    path("relations/<int:relation_id>/distrust/", distrust, name="distrust-relation"),
]
