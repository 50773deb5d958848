"""The kill switch, and one agent's own halt."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.execution import kill_switch
from dashboard.actions import action


@action
def halt(request: HttpRequest, user: User, agent_id: int | None = None) -> str:
    agent = None if agent_id is None else permissions.get_agent(user, agent_id)
    kill_switch.halt(user, agent, request.POST.get("reason", "").strip())
    return _("Halted. No automatic order will be sent.")


@action
def resume(request: HttpRequest, user: User, agent_id: int | None = None) -> str:
    kill_switch.resume(user, None if agent_id is None else permissions.get_agent(user, agent_id))
    return _("The halt is lifted.")


urlpatterns = [
    path("halt/", halt, name="halt"),
    path("resume/", resume, name="resume"),
    path("agents/<int:agent_id>/halt/", halt, name="halt"),
    path("agents/<int:agent_id>/resume/", resume, name="resume"),
]
