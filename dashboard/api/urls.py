from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import DefaultRouter

from dashboard.api import (
    accounts,
    agents,
    desk,
    events,
    markets,
    opportunities,
    positions,
    relations,
    reviews,
    rules,
    schema,
    trades,
)

app_name = "api"

router = DefaultRouter()
router.include_format_suffixes = False
router.register("agents", agents.Agents, "agents")
router.register("trades", trades.Trades, "trades")
router.register("positions", positions.Positions, "positions")
router.register("opportunities", opportunities.Opportunities, "opportunities")
router.register("fills", accounts.Fills, "fills")
router.register("statements", accounts.Statements, "statements")
router.register("exports", accounts.Exports, "exports")
router.register("markets", markets.Markets, "markets")
router.register("books", markets.Books, "books")
router.register("reviews", reviews.Reviews, "reviews")
router.register("relations", relations.Relations, "relations")
router.register("rules", rules.Rules, "rules")
router.register("events", events.Events, "events")
router.register("desk", desk.Desk, "desk")

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", schema.docs, name="docs"),
    *router.urls,
]
