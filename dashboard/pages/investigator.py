"""Asking the investigator, its runs, and one run step by step."""

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext as _

from agents import extras
from agents.access import permissions
from agents.models import Critique, Investigation
from agents.research.investigator import runs
from dashboard import suggestions
from dashboard.actions import action, go_to
from dashboard.page import Page
from dashboard.pages import candidates
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PAGE_SIZE = 15


def asking(view: ViewState) -> Context:
    endpoint = runs.endpoint()
    return {
        "model": endpoint and endpoint.model,
        "has_models": extras.has_models(),
        "longest": runs.LONGEST_QUESTION,
    }


def listing(view: ViewState) -> Context:
    rows = view.agent.investigations.defer("guard").select_related("candidate__first", "candidate__second")
    counted = rows.annotate(taken=Count("steps")).order_by("-pk")
    return {"page": Paginator(counted, PAGE_SIZE).get_page(view.query.get("page"))}


def _run(view: ViewState) -> Investigation:
    return runs.get(view.user, view.arguments["run_id"])


def progress(view: ViewState) -> Context:
    run = _run(view)
    steps = list(run.steps.select_related("critique"))
    waiting = Critique.objects.waiting().filter(step__investigation=run)
    return {
        "run": run,
        "steps": steps,
        "loop_score": next((step.loop_score for step in reversed(steps) if step.result), 0),
        "suggestions": [suggestions.card(critique) for critique in waiting],
        **asking(view),
    }


def _show(request: HttpRequest, run: Investigation) -> HttpResponse:
    stands = _("The rules that it read have not changed, so this answer still stands.")
    return go_to(request, reverse("investigation", args=[run.pk]), stands if run.finished_at else _("Asked."))


@action
def ask(request: HttpRequest, user: User, agent_id: int) -> HttpResponse:
    return _show(
        request, runs.ask(user, permissions.get_agent(user, agent_id), request.POST.get("question", ""))
    )


@action
def ask_about(request: HttpRequest, user: User, agent_id: int, candidate_id: int) -> HttpResponse:
    return _show(request, runs.ask_about(user, permissions.get_agent(user, agent_id), candidate_id))


@action
def ask_again(request: HttpRequest, user: User, run_id: int) -> HttpResponse:
    run = runs.get(user, run_id)
    return _show(request, runs.ask(user, run.agent, run.question, candidate=run.candidate, afresh=True))


@action
def cancel(request: HttpRequest, user: User, run_id: int) -> str:
    runs.cancel(user, runs.get(user, run_id))
    return _("Canceled.")


page = Page(
    "investigator/page.html",
    (Region("runs", "investigator/runs.html", listing, ("investigation",)), candidates.BEST),
    context=asking,
)
run_page = Page(
    "investigator/run_page.html",
    (Region("run", "investigator/run.html", progress, ("investigation", "relation", "review")),),
    section="investigator",
    agent_of=lambda view: _run(view).agent_id,
)

urlpatterns = [
    path("investigator/", page, name="investigator"),
    path("investigator/<int:run_id>/", run_page, name="investigation"),
    path("investigator/<int:run_id>/again/", ask_again, name="ask-again"),
    path("investigator/<int:run_id>/cancel/", cancel, name="cancel-investigation"),
    path("agents/<int:agent_id>/ask/", ask, name="ask"),
    path("agents/<int:agent_id>/ask/<int:candidate_id>/", ask_about, name="ask-about"),
]
