"""The admin's view of who is on the desk, and of their tokens."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.access import credentials, people, permissions, second_factor
from agents.access.permissions import Role
from agents.errors import Refused
from dashboard.actions import action
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

ROLES = {
    "viewer": gettext_lazy("Viewer"),
    "approver": gettext_lazy("Approver"),
    "admin": gettext_lazy("Admin"),
}
MOST_EVENTS = 20


def _everyone(view: ViewState) -> Context:
    rows = [
        {
            "user": user,
            "role": str(permissions.role_of(user)),
            "second_factor": second_factor.is_on(user),
            "agents": set(permissions.visible_agents(user)),
        }
        for user in people.everyone(view.user)
    ]
    return {"people": rows, "roles": ROLES}


def _tokens(view: ViewState) -> Context:
    return {"tokens": credentials.visible_tokens(view.user), "people": people.everyone(view.user)}


def _changes(view: ViewState) -> Context:
    events = permissions.visible_events(view.user).filter(agent=None, kind__startswith="people.")
    return {"events": events.order_by("-pk")[:MOST_EVENTS]}


page = Page(
    "people/page.html",
    (
        Region("everyone", "people/everyone.html", _everyone, ("people", "agent.shared"), all_agents=True),
        Region("tokens", "people/tokens.html", _tokens, ("people",)),
        Region("changes", "people/changes.html", _changes, ("people",)),
    ),
    context=lambda view: {"roles": ROLES},
    needs_agent=False,
)


@action
def invite(request: HttpRequest, user: User) -> HttpResponse:
    agents = [permissions.get_agent(user, name) for name in request.POST.getlist("agents")]
    role = Role.named(request.POST.get("role", ""))
    return _show_link(request, *people.invite(user, request.POST.get("name", ""), role, agents))


@action
def set_role(request: HttpRequest, user: User) -> str:
    people.set_role(user, _person(request, user), Role.named(request.POST.get("role", "")))
    return _("The role is set.")


@action
def share(request: HttpRequest, user: User, agent_id: int) -> str:
    people.share(user, _person(request, user), permissions.get_agent(user, agent_id))
    return _("Shared.")


@action
def unshare(request: HttpRequest, user: User, agent_id: int) -> str:
    people.unshare(user, _person(request, user), permissions.get_agent(user, agent_id))
    return _("No longer shared.")


@action
def reset(request: HttpRequest, user: User) -> HttpResponse:
    person = _person(request, user)
    if person == user:
        raise Refused(_("That would log you out before you saw the link. Use the Security page."))
    return _show_link(request, person, people.reset(user, person))


@action
def remove(request: HttpRequest, user: User) -> str:
    people.remove(user, person := _person(request, user))
    return _("Removed %s.") % person


@action
def issue_token(request: HttpRequest, user: User) -> HttpResponse:
    label, scope = request.POST.get("label", ""), request.POST.get("scope", "")
    token, secret = credentials.issue_token(user, _person(request, user), label, scope)
    text = _("The token “%(label)s” acts as %(name)s.") % {"label": token, "name": token.user}
    return render(request, "people/secret.html", {"text": text, "secret": secret})


@action
def revoke_token(request: HttpRequest, user: User, token_id: int) -> str:
    credentials.revoke_token(user, token_id)
    return _("Revoked.")


def _person(request: HttpRequest, actor: User) -> User:
    return people.get(actor, request.POST.get("person", ""))


def _show_link(request: HttpRequest, person: User, link: str) -> HttpResponse:
    text = _("Give %(name)s this link. It works once, for %(days)d days.")
    values = {"name": person, "days": credentials.INVITATION_LIFE.days}
    return render(request, "people/secret.html", {"text": text % values, "secret": link})


urlpatterns = [
    path("people/", page, name="people"),
    path("people/invite/", invite, name="invite"),
    path("people/role/", set_role, name="set-role"),
    path("people/share/<int:agent_id>/", share, name="share"),
    path("people/unshare/<int:agent_id>/", unshare, name="unshare"),
    path("people/reset/", reset, name="reset-account"),
    path("people/remove/", remove, name="remove-person"),
    path("tokens/issue/", issue_token, name="issue-token"),
    path("tokens/<int:token_id>/revoke/", revoke_token, name="revoke-token"),
]
