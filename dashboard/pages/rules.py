"""The rule values in force, where each comes from, and the presets. Django admin edits them."""

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents.access import permissions
from agents.errors import DutchbookError
from agents.models import Rule
from agents.risk import presets, rules
from agents.risk.presets import Preset
from agents.risk.rulebook import Rulebook
from dashboard.actions import action
from dashboard.filters import Filters
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.rule_wording import GROUPS, LABELS, worded
from dashboard.view_state import ViewState, whole_number

PAGE_SIZE = 20
PRESETS = {Preset.CAUTIOUS: _("Cautious"), Preset.BALANCED: _("Balanced"), Preset.ACTIVE: _("Active")}


def in_force(view: ViewState) -> Context:
    try:
        market = rules.market_at(view.agent, Filters(view.query).text)
    except DutchbookError as error:
        return {"problem": str(error)}
    sources = Rulebook(view.agent).explain(market)
    groups = [
        (
            heading,
            [(label, name, worded(name, sources[name][0]), *sources[name]) for name, label in labels.items()],
        )
        for heading, labels in GROUPS
    ]
    return {"market": market, "groups": groups}


def starting_points(view: ViewState) -> Context:
    now, columns = Rulebook(view.agent).in_force(), presets.in_force_with_each(view.agent)
    rows = [
        (LABELS[name], [worded(name, getattr(values, name)) for values in (now, *columns.values())])
        for name in presets.FIELDS
    ]
    return {
        "capital": presets.capital_of(view.agent),
        "presets": [(preset, PRESETS[preset], values == now) for preset, values in columns.items()],
        "rows": rows,
    }


def exceptions(view: ViewState) -> Context:
    """The rules for a tag, an event or a market that reach the agent."""
    agent = view.agent
    narrow = Rule.objects.filter(Q(agent=None) | Q(agent=agent), feed=agent.feed_id)
    page = Paginator(narrow.order_by("-pk"), PAGE_SIZE).get_page(view.query.get("page"))
    names = rules.target_names(agent.feed, list(page))
    return {"page": page, "rows": [(rule, names[rule], _settings(rule)) for rule in page]}


def _settings(rule: Rule) -> list[tuple[object, str]]:
    values = {name: getattr(rule, name) for name in LABELS}
    return [(LABELS[name], worded(name, value)) for name, value in values.items() if value not in (None, "")]


@action
def use_preset(request: HttpRequest, user: User, agent_id: int, name: str) -> str:
    agent = permissions.get_agent(user, agent_id)
    presets.apply(user, agent, name, capital=whole_number(request.POST.get("capital", "")))
    return gettext("Saved.")


_KINDS = ("rule", "agent")
page = Page(
    "rules/page.html",
    (
        Region("presets", "rules/presets.html", starting_points, _KINDS),
        Region("in_force", "rules/in_force.html", in_force, _KINDS),
        Region("exceptions", "rules/exceptions.html", exceptions, (*_KINDS, "trade.filled")),
    ),
)

urlpatterns = [
    path("rules/", page, name="rules"),
    path("agents/<int:agent_id>/presets/<slug:name>/", use_preset, name="use-preset"),
]
