"""Where alerts go, what each person wants to hear, and the state of their Telegram chat."""

import hashlib
from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from agents.models.trades import Trade


class Topic(models.TextChoices):
    PROPOSALS = "proposals", _("Trades that wait for approval")
    ALARMS = "alarms", _("Alarms: halts, disputes and trades that need attention")
    WARNINGS = "warnings", _("Warnings: failed trades, repairs and outages")
    FILLS = "fills", _("Fills")
    REDEMPTIONS = "redemptions", _("Redemptions, and positions that have ended")
    SUMMARY = "summary", _("A daily summary")


def usual_topics() -> list[str]:
    return [Topic.PROPOSALS.value, Topic.ALARMS.value, Topic.WARNINGS.value]


class AlertPreferences(models.Model):
    """What one person hears of, on all their own channels."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="alert_preferences")
    topics = models.JSONField(default=usual_topics)
    language = models.CharField(max_length=10, default="en")
    time_zone = models.CharField(max_length=64, default="UTC")
    summary_hour = models.PositiveSmallIntegerField(default=8)

    def __str__(self) -> str:
        return f"Alert preferences of {self.user}"


class Service(models.TextChoices):
    TELEGRAM = "telegram", "Telegram"
    SLACK = "slack", "Slack"
    MAIL = "mail", _("Mail")


class AlertChannels(models.QuerySet["AlertChannel"]):
    def personal(self) -> "AlertChannels":
        """People's own channels, on the services that the desk is set up for."""
        set_up = {Service.TELEGRAM: settings.TELEGRAM_TOKEN, Service.MAIL: settings.MAIL_URL}
        services = [service for service in Service if set_up.get(service, True)]
        return self.filter(service__in=services, user__is_active=True).select_related(
            "user__alert_preferences"
        )

    def chats(self) -> "AlertChannels":
        return self.personal().filter(service=Service.TELEGRAM)

    def hearing_every_alarm(self) -> list["AlertChannel"]:
        """The admins' own channels that take alarms."""
        return [each for each in self.personal().filter(user__is_superuser=True) if each.hears(Topic.ALARMS)]

    def working(self, urls: Iterable[str]) -> "AlertChannels":
        """Of these addresses and the channels that hear every alarm, those that took their last message."""
        keys = [*map(AlertChannel.key_of, urls), *(each.key for each in self.hearing_every_alarm())]
        return self.filter(key__in=keys, sent_at__isnull=False, failures=0)


class AlertChannel(models.Model):
    """A place where alerts go, and how far through the log it has been told.

    One without a user is the desk's own. Its Apprise address is a secret in the settings, and is not here.
    """

    key = models.CharField(max_length=24, primary_key=True)
    # Every event up to this id is dealt with.
    cursor = models.BigIntegerField()
    # The later ones that are too. Ids are not committed in order, so the cursor stays a little behind.
    told = models.JSONField(default=list)
    sent_at = models.DateTimeField(null=True)
    # Failures in a row.
    failures = models.PositiveIntegerField(default=0)
    # Nobody may send before then: a worker is sending, or the last try failed.
    busy_until = models.DateTimeField()

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="alert_channels"
    )
    service = models.CharField(max_length=8, choices=Service, blank=True)
    # A chat's id, a mail address, or a Slack webhook's path, which is encrypted.
    address = models.TextField(blank=True)
    # What its owner knows it by.
    label = models.CharField(max_length=254, blank=True)
    summarised_at = models.DateTimeField(null=True)
    # What the bot last asked this chat for, and the wrong codes in a row that it has had from it.
    question = models.JSONField(null=True)
    wrong_codes = models.PositiveSmallIntegerField(default=0)

    objects = AlertChannels.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "service"], condition=~Q(user=None), name="one_channel_per_service"
            )
        ]

    def __str__(self) -> str:
        return self.key

    @staticmethod
    def key_of(url: str) -> str:
        return hashlib.blake2b(url.encode(), digest_size=12).hexdigest()

    @property
    def owner(self) -> User:
        assert self.user is not None
        return self.user

    @property
    def preferences(self) -> AlertPreferences:
        """Its owner's, or the usual ones."""
        return getattr(self.user, "alert_preferences", None) or AlertPreferences()

    def hears(self, topic: Topic) -> bool:
        return topic in self.preferences.topics


class ChatInvitation(models.Model):
    """A code that links the Telegram chat that sends it to one person, once."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="chat_invitation")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Chat invitation of {self.user}"


class ChatBot(models.Model):
    """The name that Telegram gives the bot of a token, whose first part is this id."""

    id = models.BigIntegerField(primary_key=True)
    username = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"@{self.username}"


class ChatCard(models.Model):
    """A message that shows one version of a trade's terms. The row goes once that can change no more."""

    channel = models.ForeignKey(AlertChannel, models.CASCADE, related_name="cards")
    trade = models.ForeignKey(Trade, models.CASCADE, related_name="chat_cards")
    version = models.PositiveIntegerField()
    message_id = models.BigIntegerField()
    # The terms as they were last shown, and what stood under them.
    terms = models.TextField()
    footer = models.TextField(blank=True)
    has_buttons = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["channel", "trade", "version"], name="one_card_per_version")
        ]

    def __str__(self) -> str:
        return f"Card of {self.trade}"
