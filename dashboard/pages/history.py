"""Every trade and every event, and where the expected profit went."""

from django.core.paginator import Paginator
from django.db.models import BigIntegerField, Q
from django.db.models.functions import Coalesce
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents.marketdata import search
from agents.models import AgentEvent, Trade
from agents.portfolio import attribution
from dashboard.charts import waterfall
from dashboard.filters import Filters, choice
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState, whole_number

PAGE_SIZE = 25
LOG_PAGE_SIZE = 50
COMPARED = 100


class TradeFilters(Filters):
    status = choice(
        _("Status"),
        _("Any status"),
        filled=_("Filled"),
        failed=_("Failed"),
        rejected=_("Rejected"),
        expired=_("Expired"),
        canceled=_("Canceled"),
    )
    kind = choice(
        _("Kind"),
        _("Any kind"),
        open=pgettext_lazy("trade", "Open"),
        close=pgettext_lazy("trade", "Close"),
        roll=_("Roll"),
        redeem=_("Redeem"),
    )


class LogFilters(Filters):
    level = choice(_("Level"), _("Everything"), warning=_("Warnings and alarms"), alarm=_("Alarms"))


def trades(view: ViewState) -> Context:
    filters = TradeFilters(view.query)
    found = filters.words_in("title")
    if number := whole_number(filters.text.lstrip("#")):
        found |= Q(pk=number)
    if markets := search.named(view.agent.feed.markets.all(), filters.text):
        found |= Q(pk__in=Trade.markets.through.objects.filter(storedmarket__in=markets).values("trade"))
    chosen = {name: value for name in ("status", "kind") if (value := filters.value(name))}
    rows = view.agent.trades.filter(found, **chosen).select_related("decided_by").defer("quote", "plan")
    page = Paginator(rows.order_by("-pk"), PAGE_SIZE).get_page(view.query.get("page"))
    return {"page": page, "filtered": filters.has_changed()}


def comparison(view: ViewState) -> Context:
    done = view.agent.trades.filter(actual_profit__isnull=False).defer("rule_values", "checks", "situation")
    splits = attribution.by_trade(list(done.order_by("-pk")[:COMPARED]))
    return {"count": len(splits), "steps": waterfall.draw(attribution.summed(splits.values()))}


def log(view: ViewState) -> Context:
    """One page of the event log. Paging by id needs no count, and new events do not shift it."""
    filters = LogFilters(view.query)
    # With an OR of "this agent" and "none", the database would sort the whole log to find its end.
    whose = Coalesce("agent", view.agent.pk, output_field=BigIntegerField())
    found = AgentEvent.objects.alias(whose=whose).filter(
        filters.words_in_message("message"), whose=view.agent.pk
    )
    if not view.is_admin:
        found = found.exclude(kind__startswith="people.")
    if level := filters.value("level"):
        found = found.filter(level__in=(level, AgentEvent.Level.ALARM))
    if before := whole_number(view.query.get("before", "")):
        found = found.filter(pk__lt=before)
    events = list(found.order_by("-pk")[: LOG_PAGE_SIZE + 1])
    return {
        "events": events[:LOG_PAGE_SIZE],
        "older": events[-2].pk if len(events) > LOG_PAGE_SIZE else None,
        "filtered": filters.has_changed(),
    }


history = Page(
    "history/page.html",
    (
        Region("comparison", "history/comparison.html", comparison, ("trade.filled", "trade.failed")),
        Region("trades", "history/trades.html", trades, ("trade",)),
    ),
    context=lambda view: {"filters": TradeFilters(view.query)},
)
event_log = Page(
    "history/log.html",
    (Region("events", "history/events.html", log, ("trade", "agent", "position", "rule")),),
    context=lambda view: {"filters": LogFilters(view.query)},
    section="history",
)

urlpatterns = [path("history/", history, name="history"), path("history/log/", event_log, name="log")]
