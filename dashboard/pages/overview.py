"""How the agent is doing, where its money is, and whether the desk is alive."""

from datetime import timedelta
from itertools import accumulate

from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.access import permissions
from agents.models import Agent, Heartbeat
from agents.money import ZERO, total
from agents.ops import health
from agents.platform import clock
from agents.portfolio import metrics, valuation
from agents.portfolio.metrics import Metrics
from agents.risk import halts
from dashboard.charts import equity
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

MOST_EVENTS = 20
PERIODS = {
    "day": (gettext_lazy("Day"), timedelta(days=1)),
    "week": (gettext_lazy("Week"), timedelta(days=7)),
    "month": (gettext_lazy("Month"), timedelta(days=30)),
    "all": (gettext_lazy("All"), None),
}
_PROCESSES = {
    "watcher": gettext_lazy("Watcher"),
    "cycles": gettext_lazy("Cycles worker"),
    "orders": gettext_lazy("Orders worker"),
    "beat": gettext_lazy("Beat"),
}


def figures(view: ViewState) -> Context:
    period = view.query.get("period", "all")
    period = period if period in PERIODS else "all"
    span, now = PERIODS[period][1], metrics.of(view.agent)
    since = max(view.agent.hired_at, clock.now() - span) if span else view.agent.hired_at
    return {
        "metrics": now,
        "curve": equity.draw(equity.points_of(view.agent, since, now)),
        "period": period,
        "periods": [(key, label) for key, (label, _span) in PERIODS.items()],
        "cash": _cash(view.agent, now),
    }


def _cash(agent: Agent, now: Metrics) -> list[Context]:
    redeemable = valuation.redeemable(agent)
    locked = now.invested + now.unrealised_profit - redeemable
    parts = (
        (_("Free"), _("can be traded"), "", now.free_cash),
        (_("Reserved"), _("for approved trades"), "warning", now.reserved_cash),
        (_("Locked"), _("in positions"), "neutral", locked),
        (_("Redeemable"), _("resolved, not yet cashed"), "good", redeemable),
    )
    sizes = [max(part[-1], ZERO) for part in parts]
    whole = total(sizes) or 1
    return [
        {
            "name": name,
            "hint": hint,
            "tone": tone,
            "amount": amount,
            "x": f"{start / whole:.2%}",
            "width": f"{size / whole:.2%}",
        }
        for (name, hint, tone, amount), size, start in zip(
            parts, sizes, accumulate(sizes, initial=ZERO), strict=False
        )
    ]


def pulse(view: ViewState) -> Context:
    seen = dict(Heartbeat.objects.values_list("name", "seen_at"))
    signs = [(label, seen.get(name)) for name, label in _PROCESSES.items()]
    return {
        "signs": [(label, at, at is not None and clock.now() - at < health.SILENCE) for label, at in signs],
        "obstacle": halts.why_not_opening(view.agent),
    }


def log(view: ViewState) -> Context:
    # Two reads that each follow the index, where one with an OR would sort the whole log.
    events = permissions.visible_events(view.user).order_by("-pk")
    newest = [event for agent in (view.agent, None) for event in events.filter(agent=agent)[:MOST_EVENTS]]
    return {"events": sorted(newest, key=lambda event: -event.pk)[:MOST_EVENTS], "links": True}


overview = Page(
    "overview/page.html",
    (
        Region("figures", "overview/figures.html", figures, ("trade", "position", "agent", "cycle")),
        Region("pulse", "overview/pulse.html", pulse, ("agent", "cycle", "feed")),
        Region("log", "parts/events.html", log, ("trade", "position", "agent", "cycle", "rule", "relation")),
    ),
)

urlpatterns = [path("overview/", overview, name="overview")]
