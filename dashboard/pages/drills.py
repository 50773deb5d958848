"""Starting a drill, and watching its score come in."""

import secrets

from django import forms
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents.access import permissions
from agents.errors import NotFound, Refused
from agents.models import Drill
from agents.panel.drills import Plan
from agents.panel.settings import AGENT, WORKFLOW
from agents.panel.tables import MOST_SIBLINGS, QUORUM
from agents.research import drills
from dashboard.actions import action, go_to
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PER_PAGE = 25


class DrillForm(forms.Form):
    mode = forms.ChoiceField(label=_("Players"), choices=[(WORKFLOW, _("Workflow")), (AGENT, _("The model"))])
    secrets = forms.ChoiceField(
        label=_("Secrets"), choices=[("rules", _("Rules of this feed's markets")), ("words", _("Bare words"))]
    )
    games = forms.IntegerField(label=_("Games"), initial=10, min_value=1, max_value=50)
    seats = forms.IntegerField(label=_("Seats"), initial=4, min_value=QUORUM, max_value=MOST_SIBLINGS)
    spies = forms.IntegerField(label=_("Spies"), initial=1, min_value=1)


def listing(view: ViewState) -> Context:
    rows = view.agent.feed.drills.annotate(
        dealt=Count("games"),
        played=Count("games", filter=Q(games__finished_at__isnull=False)),
    )
    return {"page": Paginator(rows.order_by("-pk"), PER_PAGE).get_page(view.query.get("page"))}


def scoreboard(view: ViewState) -> Context:
    drill = _drill(view.user, view.arguments["drill_id"])
    games = list(drill.games.order_by("pk"))
    waiting = any(game.queued_at is None for game in games)
    return {"drill": drill, "games": games, "score": drills.score(games), "can_stop": waiting}


@action
def start(request: HttpRequest, user: User, agent_id: int) -> HttpResponse:
    feed, form = permissions.get_agent(user, agent_id).feed, DrillForm(request.POST)
    if not form.is_valid():
        raise Refused(" ".join(f"{form[name].label}: {errors[0]!s}" for name, errors in form.errors.items()))
    asked = form.cleaned_data
    plan = Plan(asked["games"], asked["seats"], asked["spies"], secrets.randbits(30))
    drill = drills.start(user, feed, plan, asked["mode"], bare_words=asked["secrets"] == "words")
    return go_to(request, reverse("drill", args=[drill.pk]), gettext("The drill has started."))


@action
def stop(request: HttpRequest, user: User, drill_id: int) -> str:
    drills.stop(user, _drill(user, drill_id))
    return gettext("It stops after this game.")


def _drill(user: User, drill_id: int) -> Drill:
    if drill := Drill.objects.filter(
        pk=drill_id, feed__in=permissions.visible_agents(user).values("feed")
    ).first():
        return drill
    raise NotFound(f"There is no drill {drill_id}.")


all_drills = Page(
    "reviews/drills.html",
    (Region("drills", "reviews/drill_list.html", listing, ("review",)),),
    context=lambda view: {"form": DrillForm()},
    section="reviews",
)
one_drill = Page(
    "reviews/drill.html", (Region("score", "reviews/score.html", scoreboard, ("review",)),), section="reviews"
)

urlpatterns = [
    path("drills/", all_drills, name="drills"),
    path("drills/<int:drill_id>/", one_drill, name="drill"),
    path("drills/<int:drill_id>/stop/", stop, name="stop-drill"),
    path("agents/<int:agent_id>/drill/", start, name="start-drill"),
]
