from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _

from agents.errors import DutchbookError
from agents.models import Agent
from agents.strategy import hiring
from dashboard.forms import HireForm
from dashboard.page import Page

_page = Page("agent/hire.html", section="agent", needs_agent=False)


def hire(request: HttpRequest) -> HttpResponse:
    mode = Agent.Mode.OVERSIGHT if settings.POLY_MANUAL_APPROVAL else Agent.Mode.AUTO
    form = HireForm(request.POST or None, initial={"mode": mode})
    if isinstance(request.user, User) and form.is_valid():
        try:
            agent = hiring.hire(request.user, **form.cleaned_data)
        except DutchbookError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Hired %s.") % agent)
            return redirect(f"{reverse('agent')}?agent={agent.pk}")
    return _page.render(request, {"form": form})


urlpatterns = [path("agents/hire/", hire, name="hire")]
