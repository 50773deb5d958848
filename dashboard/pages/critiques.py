"""The investigator's suggestions in the inbox, and the four answers to one."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext as _

from agents.models import Critique
from agents.research.investigator import critiques
from dashboard import suggestions
from dashboard.actions import action, go_to, posted_amount
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

MOST_CARDS = 10


def waiting(view: ViewState) -> Context:
    rows = Critique.objects.waiting().filter(step__investigation__agent=view.agent).order_by("pk")
    return {"suggestions": [suggestions.card(critique) for critique in rows[:MOST_CARDS]]}


@action
def accept(request: HttpRequest, user: User, critique_id: int) -> HttpResponse:
    """Queue a suggested trade, within the form's budget if it has one."""
    critique = critiques.get(user, critique_id)
    budget = posted_amount(request, "budget") if "budget" in request.POST else None
    trade = critiques.accept_trade(user, critique, budget)
    return go_to(request, reverse("trade", args=[trade.pk]), _("Priced and queued."))


@action
def advise(request: HttpRequest, user: User, critique_id: int) -> str:
    critiques.advise(user, critiques.get(user, critique_id), request.POST.get("advice", ""))
    return _("The model has your advice.")


@action
def refuse(request: HttpRequest, user: User, critique_id: int) -> str:
    critiques.refuse(user, critiques.get(user, critique_id), request.POST.get("reason", ""))
    return _("Refused.")


REGION = Region(
    "suggestions", "investigator/suggestions.html", waiting, ("investigation", "relation", "review")
)

urlpatterns = [
    path("suggestions/<int:critique_id>/accept/", accept, name="accept-suggestion"),
    path("suggestions/<int:critique_id>/advise/", advise, name="advise-suggestion"),
    path("suggestions/<int:critique_id>/refuse/", refuse, name="refuse-suggestion"),
]
