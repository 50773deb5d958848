"""Logging in with a password and a code, and joining by invitation."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import auth
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django_otp import login as mark_verified

from agents.access import credentials, second_factor
from agents.errors import NotFound
from agents.platform import clock

BACKEND = "django.contrib.auth.backends.ModelBackend"
TIME_FOR_THE_CODE = timedelta(minutes=5)


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"),
        max_length=40,
        help_text=_("From your authenticator app, or one of your recovery codes."),
        widget=forms.TextInput(
            {"autocomplete": "one-time-code", "autocapitalize": "none", "autofocus": True}
        ),
    )


class Login(LoginView):
    redirect_authenticated_user = True

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        """Log in, or ask for the code first: until then a user with a second factor has no login."""
        user = form.get_user()
        if not second_factor.is_on(user):
            return super().form_valid(form)
        self.request.session.cycle_key()
        self.request.session["awaiting_code"] = {
            "user": user.pk,
            "password": user.get_session_auth_hash(),
            "until": (clock.now() + TIME_FOR_THE_CODE).timestamp(),
            "next": self.get_success_url(),
        }
        return redirect("login-code")


@never_cache
def login_code(request: HttpRequest) -> HttpResponse:
    awaited = request.session.get("awaiting_code")
    user = _awaited_user(awaited) if awaited else None
    if user is None:
        return redirect("login")
    form = CodeForm(request.POST or None)
    if form.is_valid():
        try:
            device = second_factor.check(user, form.cleaned_data["code"])
        except second_factor.WrongCode as error:
            form.add_error("code", str(error))
        else:
            onward = request.session.pop("awaiting_code")["next"]
            auth.login(request, user, BACKEND)
            mark_verified(request, device)
            return redirect(onward)
    return render(request, "registration/code.html", {"form": form})


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Accept an invitation. Only a POST uses the link up, so a chat app's preview does no harm."""
    if request.session.get("joined_by") == credentials.digest(secret):
        return redirect("security")
    try:
        invited = credentials.invited_by(secret)
        form = SetPasswordForm(invited, request.POST or None)
        if not form.is_valid():
            return render(request, "registration/join.html", {"form": form, "invited": invited})
        user = credentials.accept(secret, form.cleaned_data["new_password1"])
    except NotFound:
        return render(request, "registration/dead_link.html", status=404)
    auth.login(request, user, BACKEND)
    request.session["joined_by"] = credentials.digest(secret)
    return redirect("security")


def _awaited_user(awaited: dict[str, Any]) -> User | None:
    user = User.objects.filter(pk=awaited["user"], is_active=True).first()
    in_time = clock.now().timestamp() < awaited["until"]
    return user if user and in_time and user.get_session_auth_hash() == awaited["password"] else None


urlpatterns = [
    path("login/", Login.as_view(), name="login"),
    path("login/code/", login_code, name="login-code"),
    path("join/<slug:secret>/", join, name="join"),
    path("logout/", LogoutView.as_view(), name="logout"),
]
