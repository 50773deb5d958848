"""The Alerts page: each channel, and whether its deliveries succeed."""

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext as _

from agents.models import AlertChannel
from agents.ops import alerts
from dashboard.actions import action
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState


def channels(view: ViewState) -> Context:
    stored = AlertChannel.objects.in_bulk()
    return {
        "channels": [
            (alerts.service_of(url), stored.get(AlertChannel.key_of(url))) for url in settings.ALERT_URLS
        ],
        "interval": settings.ALERT_INTERVAL,
    }


@action
def send_test(request: HttpRequest, user: User) -> str:
    alerts.send_test(user)
    return _("A test is on its way to every channel.")


page = Page(
    "alerts/page.html", (Region("channels", "alerts/channels.html", channels, ("alert",)),), needs_agent=False
)

urlpatterns = [path("alerts/", page, name="alerts"), path("alerts/test/", send_test, name="test-alerts")]
