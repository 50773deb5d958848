from collections.abc import Callable

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Forbidden
from agents.models import Agent
from dashboard.page import Page

View = Callable[[HttpRequest], HttpResponse]

_refusal = Page("shell/refusal.html", needs_agent=False)


def admin_gate(get_response: View) -> View:
    """Middleware that holds Django admin to the desk's login, roles and second factor.

    Django's admin has a login form that asks for no code, and forms that write rows directly.
    """

    def respond(request: HttpRequest) -> HttpResponse:
        index = reverse("admin:index")
        if not request.path.startswith(index):
            return get_response(request)
        if not isinstance(request.user, User):
            at_login = request.path == reverse("admin:login")
            return redirect_to_login(request.GET.get("next", index) if at_login else request.get_full_path())
        try:
            permissions.require(request.user, Role.ADMIN, "use the admin site")
            permissions.require_verified_if_live(request.user, "use the admin site", Agent.objects.all())
        except Forbidden as error:
            response = _refusal.render(request, {"reason": str(error)})
            response.status_code = 403
            return response
        if request.path == reverse("admin:login"):
            return redirect(index)
        return get_response(request)

    return respond
