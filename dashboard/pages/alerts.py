"""The Alerts page: a person's own channels and what they hear on them, and the desk's channels."""

import segno
from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from agents.errors import NotFound, Refused
from agents.models import AlertChannel, AlertPreferences, Failure, Service, Topic
from agents.ops.alerts import channels, delivery, sending
from agents.ops.chat import linking
from dashboard.actions import action
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState, zone_of


class PreferencesForm(forms.Form):
    topics = forms.MultipleChoiceField(
        choices=Topic.choices, required=False, widget=forms.CheckboxSelectMultiple
    )
    summary_hour = forms.TypedChoiceField(
        label=gettext_lazy("Summary at"), choices=[(hour, f"{hour:02}:00") for hour in range(24)], coerce=int
    )
    language = forms.ChoiceField(label=gettext_lazy("Language of alerts"), choices=settings.LANGUAGES)


def own_channels(view: ViewState) -> Context:
    return {
        "own": {
            channel.service: channel for channel in AlertChannel.objects.personal().filter(user=view.user)
        },
        "has_bot": bool(settings.TELEGRAM_TOKEN),
        "bot_failure": Failure.objects.filter(kind=Failure.Kind.CHAT).first(),
        "has_mail": bool(settings.MAIL_URL),
    }


def desk_channels(view: ViewState) -> Context:
    stored = AlertChannel.objects.filter(user=None).in_bulk()
    return {
        "channels": [
            (delivery.service_of(url), stored.get(AlertChannel.key_of(url))) for url in settings.ALERT_URLS
        ],
    }


def preferences(view: ViewState) -> Context:
    chosen = channels.preferences_of(view.user)
    language = chosen.language if chosen.pk else get_language()
    initial = {"topics": chosen.topics, "summary_hour": chosen.summary_hour, "language": language}
    return {"form": PreferencesForm(initial=initial), "interval": settings.ALERT_INTERVAL}


@action
def choose(request: HttpRequest, user: User) -> str:
    form = PreferencesForm(request.POST)
    if not form.is_valid():
        raise Refused(_("Those choices are not on the form. Reload the page."))
    channels.choose(user, time_zone=str(zone_of(request.COOKIES)), **form.cleaned_data)
    return _("Saved.")


@action
def add_channel(request: HttpRequest, user: User, service: str) -> str | HttpResponse:
    usual = {"language": get_language(), "time_zone": str(zone_of(request.COOKIES))}
    AlertPreferences.objects.get_or_create(user=user, defaults=usual)
    if _service(service) == Service.TELEGRAM:
        link = linking.invite(user)
        qr = segno.make(link.url).svg_data_uri(scale=4, light="#fff")
        return render(request, "alerts/link.html", {"link": link, "qr": qr, "life": linking.CODE_LIFE})
    add = channels.add_slack if service == Service.SLACK else channels.add_mail
    add(user, request.POST.get("address", ""))
    return _("Added. Send a test to see that it works.")


@action
def remove_channel(request: HttpRequest, user: User, service: str) -> str:
    channels.remove(user, _service(service))
    return _("Removed.")


@action
def send_test(request: HttpRequest, user: User) -> str:
    sending.send_test(user)
    return _("A test is on its way to every channel.")


@action
def send_own_test(request: HttpRequest, user: User) -> str:
    sending.send_own_test(user)
    return _("A test is on its way to every channel.")


def _service(name: str) -> Service:
    if name not in Service.values:
        raise NotFound(_("There is no such channel."))
    return Service(name)


page = Page(
    "alerts/page.html",
    (
        Region("own", "alerts/own.html", own_channels, ("alert", "people.channel")),
        Region("channels", "alerts/channels.html", desk_channels, ("alert",)),
    ),
    context=preferences,
    needs_agent=False,
)

urlpatterns = [
    path("alerts/", page, name="alerts"),
    path("alerts/test/", send_test, name="test-alerts"),
    path("alerts/own/", choose, name="choose-alerts"),
    path("alerts/own/test/", send_own_test, name="test-own-alerts"),
    path("alerts/own/<slug:service>/add/", add_channel, name="add-channel"),
    path("alerts/own/<slug:service>/remove/", remove_channel, name="remove-channel"),
]
