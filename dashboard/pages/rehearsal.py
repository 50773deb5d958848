"""The Rehearsal page: asks the demo for trouble, and says where to meet it."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.access import permissions
from agents.errors import Refused
from agents.models import Trouble
from agents.research import rehearsals
from dashboard.actions import action
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

_EXPLAINED = {
    Trouble.FAILED_LEG: gettext_lazy(
        "Another trader takes the last leg of your next basket. You choose whether to complete it at a worse "
        "price, unwind it, or keep what you have."
    ),
    Trouble.LOST_REPLY: gettext_lazy(
        "The last order of your next basket gets no reply. The desk never sends it twice, so after 15 "
        "seconds it asks you what became of it."
    ),
    Trouble.DISPUTE: gettext_lazy(
        "The result of a market that you hold is disputed for five minutes, for every agent on the demo. Its "
        "cash is held up, and you can wait or close."
    ),
}


def troubles(view: ViewState) -> Context:
    return {
        "troubles": _EXPLAINED.items(),
        "current": view.agent.rehearsals.unfinished().select_related("trade").first(),
    }


@action
def start(request: HttpRequest, user: User, agent_id: int) -> str:
    if (trouble := request.POST.get("trouble")) not in Trouble.values:
        raise Refused(_("Those choices are not on the form. Reload the page."))
    return rehearsals.start(user, permissions.get_agent(user, agent_id), Trouble(trouble))


@action
def stop(request: HttpRequest, user: User, agent_id: int) -> str:
    rehearsals.stop(user, permissions.get_agent(user, agent_id))
    return _("The rehearsal is over.")


page = Page(
    "rehearsal/page.html", (Region("troubles", "rehearsal/troubles.html", troubles, ("rehearsal", "trade")),)
)

urlpatterns = [
    path("rehearsal/", page, name="rehearsal"),
    path("agents/<int:agent_id>/rehearsal/start/", start, name="start-rehearsal"),
    path("agents/<int:agent_id>/rehearsal/stop/", stop, name="stop-rehearsal"),
]
