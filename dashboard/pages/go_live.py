from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import DutchbookError
from agents.execution.wallet import funding
from agents.strategy import going_live, hiring
from dashboard.page import Page
from dashboard.regions import Context
from dashboard.view_state import ViewState


class GoLiveForm(forms.Form):
    name = forms.CharField(label=_("Name of the agent"), max_length=60, initial="live")
    allocation = forms.DecimalField(
        label=_("Allocation, in dollars"),
        help_text=_("The part of the wallet's pUSD that the agent may use. It leaves the rest alone."),
        min_value=1,
        decimal_places=2,
    )
    approval_amount = forms.DecimalField(
        label=_("Spending cap, in dollars"),
        help_text=_(
            "What purchases may cost before you must sign again. Only a plain wallet's allowances can "
            "be bounded on the chain: for any other, Polymarket requires unlimited ones, "
            "and the desk keeps the cap."
        ),
        min_value=1,
        decimal_places=2,
        initial=1000,
    )
    without_alerts = forms.BooleanField(
        label=_("Go live without alerts"),
        help_text=_("Nobody will be told of a half-built basket or a halt unless they have the desk open."),
        required=False,
    )
    confirmation = forms.CharField(
        label=format_lazy(_("Type “{words}” to confirm"), words=going_live.CONFIRMATION),
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )


def terms(view: ViewState) -> Context:
    permissions.require(view.user, Role.ADMIN, "go live")
    return {
        "address": settings.POLY_FUNDER_ADDRESS,
        "limits": funding.STARTING_LIMITS,
        "has_alerts": hiring.has_working_alerts(),
        "is_verified": permissions.is_verified(view.user),
    }


_page = Page("wallet/go_live.html", context=terms, section="wallet", needs_agent=False)


def go_live(request: HttpRequest) -> HttpResponse:
    form = GoLiveForm(request.POST or None)
    if hiring.has_working_alerts():
        del form.fields["without_alerts"]
    if isinstance(request.user, User) and form.is_valid():
        try:
            agent = going_live.go_live(request.user, **form.cleaned_data)
        except DutchbookError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, gettext("Hired %s.") % agent)
            return redirect(f"{reverse('wallet')}?agent={agent.pk}")
    return _page.render(request, {"form": form})


urlpatterns = [path("wallet/go-live/", go_live, name="go-live")]
