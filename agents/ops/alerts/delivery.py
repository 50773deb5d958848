"""Hands one alert to one channel: to the desk's Telegram bot, or else to Apprise."""

import logging
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlencode

from cryptography.exceptions import InvalidTag
from django.conf import settings

from agents.models import AlertChannel, Service
from agents.models.people import decrypt
from agents.ops import telegram
from agents.ops.alerts.text import Alert
from agents.platform import clock

logger = logging.getLogger(__name__)
# Apprise says why a delivery failed, which is useful, but repeats a bad address with its token in it.
logging.getLogger("apprise").addFilter(lambda record: "://" not in record.getMessage())

FIRST_RETRY = timedelta(seconds=5)
LONGEST_RETRY = timedelta(minutes=5)


class Undelivered(Exception):
    def __init__(self, cause: str, retry_after: int = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Recipient:
    """A channel with all that sending to it needs, so that it can be reached without the database."""

    channel: AlertChannel
    # The Apprise address of one of the desk's own channels.
    url: str = field(default="", repr=False)

    def __str__(self) -> str:
        return service_of(self.url) or self.channel.service

    @property
    def language(self) -> str:
        return self.channel.preferences.language


def service_of(url: str) -> str:
    """Return an address's scheme, the only part that is safe to show."""
    return url.partition("://")[0]


def deliver(recipient: Recipient, alert: Alert) -> None:
    """Send the alert, or raise Undelivered."""
    if recipient.channel.service != Service.TELEGRAM:
        _through_apprise(recipient.url or _url_of(recipient.channel), alert)
        return
    try:
        telegram.send_text(int(recipient.channel.address), f"{alert.title}\n\n{alert.body}")
    except telegram.TelegramError as error:
        raise Undelivered(str(error), error.retry_after) from None


def back_off(recipient: Recipient, cause: str, retry_after: int) -> None:
    """Count a failure, and leave the channel alone for longer after each."""
    channel = recipient.channel
    wait = max(min(FIRST_RETRY * 2 ** min(channel.failures, 10), LONGEST_RETRY), timedelta(0, retry_after))
    logger.warning("The %s channel did not take an alert. %s Trying again in %s.", recipient, cause, wait)
    AlertChannel.objects.filter(pk=channel.pk).update(
        failures=channel.failures + 1, busy_until=clock.now() + wait
    )


def _url_of(channel: AlertChannel) -> str:
    if channel.service == Service.MAIL:
        server = str(settings.MAIL_URL)
        return f"{server}{'&' if '?' in server else '?'}{urlencode({'to': channel.address})}"
    try:
        return f"slack://{decrypt(channel.address).decode()}"
    except InvalidTag:
        raise Undelivered("It was added under another secret key, and must be added again.") from None


def _through_apprise(url: str, alert: Alert) -> None:
    import apprise  # It takes a second to load, and most desks' processes never send an alert.

    sender = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Dutchbook", app_desc="Dutchbook"))
    if not sender.add(url):
        raise Undelivered("Apprise does not understand its address.")
    kinds = {"alarm": apprise.NotifyType.FAILURE, "warning": apprise.NotifyType.WARNING}
    if not sender.notify(
        title=alert.title,
        body=alert.body,
        body_format=apprise.NotifyFormat.TEXT,
        notify_type=kinds.get(alert.level, apprise.NotifyType.INFO),
    ):
        raise Undelivered("The service refused it, or did not answer.")
