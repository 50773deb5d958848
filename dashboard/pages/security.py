"""A person's own password, second factor and tokens."""

from base64 import b32encode
from collections.abc import Callable
from textwrap import wrap
from typing import Any, cast

import segno
from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_otp import login as mark_verified

from agents.access import credentials, second_factor
from agents.errors import Refused
from dashboard.page import Page
from dashboard.pages.login import CodeForm
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState


class PasswordForm(forms.Form):
    """Asks for the password again, so that a browser left open is not enough."""

    password = forms.CharField(
        label=gettext_lazy("Current password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password", "autofocus": True}),
    )


class NewPasswordForm(PasswordForm, SetPasswordForm):  # type: ignore[type-arg]
    field_order = ("password",)


def _status(view: ViewState) -> Context:
    return {
        "is_on": second_factor.is_on(view.user),
        "codes_left": second_factor.recovery_codes_left(view.user),
        "tokens": view.user.api_tokens.all(),
    }


page = Page(
    "security/page.html",
    (Region("status", "security/status.html", _status, ("people",)),),
    needs_agent=False,
)
_form_page = Page("security/form.html", section="security", needs_agent=False)
_codes_page = Page("security/codes.html", section="security", needs_agent=False)


@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    form = NewPasswordForm(cast(User, request.user), request.POST or None)

    def change(user: User, values: dict[str, Any]) -> HttpResponse:
        _require_password(request, user, values["password"])
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed, and your other browsers are logged out."))
        return redirect("security")

    return _step(request, form, change, title=_("Change your password"), button=_("Change it"))


@login_required
def begin(request: HttpRequest) -> HttpResponse:
    def make_secret(user: User, values: dict[str, Any]) -> HttpResponse:
        _require_password(request, user, values["password"])
        request.session["enrolling"] = second_factor.begin(user).pk
        return redirect("second-factor-scan")

    form = PasswordForm(request.POST or None)
    return _step(request, form, make_secret, title=_("Set up a second factor"), button=_("Continue"))


@login_required
def scan(request: HttpRequest) -> HttpResponse:
    device = second_factor.unconfirmed(cast(User, request.user))
    if device is None or device.pk != request.session.get("enrolling"):
        return redirect("security")

    def confirm(user: User, values: dict[str, Any]) -> HttpResponse:
        mark_verified(request, second_factor.confirm(user, values["code"]))
        # The other browsers never gave a code.
        credentials.end_sessions(user, but=request.session.session_key)
        return _show_new_codes(request, user)

    form = CodeForm(request.POST or None)
    form.fields["code"].help_text = _("The six digits that the app now shows.")
    qr = segno.make(device.config_url).svg_data_uri(scale=4, light="#fff")
    key = " ".join(wrap(b32encode(device.bin_key).decode(), 4))
    return _step(request, form, confirm, title=_("Scan this code"), button=_("Turn it on"), qr=qr, key=key)


@login_required
def renew_codes(request: HttpRequest) -> HttpResponse:
    def renew(user: User, values: dict[str, Any]) -> HttpResponse:
        second_factor.check(user, values["code"])
        return _show_new_codes(request, user)

    form = CodeForm(request.POST or None)
    return _step(request, form, renew, title=_("New recovery codes"), button=_("Replace the old ones"))


@login_required
def turn_off(request: HttpRequest) -> HttpResponse:
    def switch_off(user: User, values: dict[str, Any]) -> HttpResponse:
        second_factor.turn_off(user, values["code"])
        messages.success(request, _("Your second factor is off."))
        return redirect("security")

    form = CodeForm(request.POST or None)
    return _step(request, form, switch_off, title=_("Turn off your second factor"), button=_("Turn it off"))


def _step(
    request: HttpRequest, form: forms.Form, then: Callable[[User, dict[str, Any]], HttpResponse], **texts: str
) -> HttpResponse:
    if form.is_valid():
        try:
            return then(cast(User, request.user), form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return _form_page.render(request, {"form": form, **texts})


def _require_password(request: HttpRequest, user: User, password: str) -> None:
    """Check the password through `authenticate`, so that guesses count towards the lockout."""
    if auth.authenticate(request, username=user.username, password=password) is None:
        raise Refused(_("That is not your current password."))


def _show_new_codes(request: HttpRequest, user: User) -> HttpResponse:
    return _codes_page.render(request, {"codes": second_factor.new_recovery_codes(user)})


urlpatterns = [
    path("security/", page, name="security"),
    path("security/password/", change_password, name="change-password"),
    path("security/second-factor/", begin, name="second-factor"),
    path("security/second-factor/scan/", scan, name="second-factor-scan"),
    path("security/second-factor/off/", turn_off, name="second-factor-off"),
    path("security/recovery-codes/", renew_codes, name="recovery-codes"),
]
