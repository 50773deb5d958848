"""One agent: its controls, its graph, its schedule and its wallet."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.errors import Refused
from agents.platform import edits
from agents.strategy import hiring, schedule
from dashboard import guard
from dashboard.actions import action, go_to
from dashboard.charts import graph
from dashboard.forms import AdjustForm
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState


def _may_manage(view: ViewState) -> bool:
    """Whether to offer the controls. A missing second factor does not hide them: the desk asks for it."""
    own_paper = view.agent.owner_id == view.user.pk and not view.agent.is_live
    return view.is_admin or (own_paper and view.may_approve)


def controls(view: ViewState) -> Context:
    return {"may_manage": _may_manage(view)}


def last_run(view: ViewState) -> Context:
    run = view.agent.last_run
    return {
        "run": run,
        "at": parse_datetime(run.get("at", "")),
        "ms": sum(step["ms"] for step in run.get("path", ())),
        "graph": graph.draw(run),
    }


def settings_form(view: ViewState) -> Context:
    initial = {name: getattr(view.agent, name) for name in hiring.ADJUSTABLE}
    initial["seen"] = edits.snapshot(view.agent, hiring.ADJUSTABLE)
    return {"form": AdjustForm(initial=initial) if _may_manage(view) else None}


@action
def run_now(request: HttpRequest, user: User, agent_id: int) -> str:
    schedule.run_now(user, permissions.get_agent(user, agent_id))
    return _("A cycle is on its way.")


@action
def sync(request: HttpRequest, user: User, agent_id: int) -> str:
    schedule.sync(user, permissions.get_agent(user, agent_id))
    return _("A sync is on its way.")


@action
def check_allowances(request: HttpRequest, user: User, agent_id: int) -> str:
    schedule.update_approval(user, permissions.get_agent(user, agent_id))
    return _("The allowances are being checked.")


@action
def fire(request: HttpRequest, user: User, agent_id: int) -> str:
    hiring.fire(user, permissions.get_agent(user, agent_id))
    return _("Fired. Its positions stay.")


@action
def rehire(request: HttpRequest, user: User, agent_id: int) -> str:
    hiring.rehire(user, permissions.get_agent(user, agent_id))
    return _("Hired again.")


@action
def adjust(request: HttpRequest, user: User, agent_id: int) -> HttpResponse:
    agent, form = permissions.get_agent(user, agent_id), AdjustForm(request.POST)
    if not form.is_valid():
        raise Refused(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    hiring.adjust(user, agent, **form.cleaned_data)
    # The form must start again from what is now stored.
    return go_to(request, f"{reverse('agent')}?agent={agent.pk}", _("Saved."))


_KINDS = ("agent", "cycle")
page = Page(
    "agent/page.html",
    (
        Region("controls", "agent/controls.html", controls, ("agent",)),
        Region("graph", "agent/graph.html", last_run, _KINDS),
        guard.REGION,
        Region("state", "agent/state.html", lambda view: {}, _KINDS),
    ),
    context=settings_form,
)

urlpatterns = [
    path("agent/", page, name="agent"),
    path("agents/<int:agent_id>/run/", run_now, name="run-now"),
    path("agents/<int:agent_id>/sync/", sync, name="sync"),
    path("agents/<int:agent_id>/check-allowances/", check_allowances, name="check-allowances"),
    path("agents/<int:agent_id>/fire/", fire, name="fire"),
    path("agents/<int:agent_id>/rehire/", rehire, name="rehire"),
    path("agents/<int:agent_id>/adjust/", adjust, name="adjust"),
]
