"""A person's own channels, and their choice of what to hear on them."""

import re
from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from agents.errors import Refused
from agents.messages.chat import Channel
from agents.models import AlertChannel, AlertPreferences, Service, Topic
from agents.models.people import encrypt
from agents.ops.alerts import sending
from agents.platform import clock, events

# No other host will do: a person must not get to aim the server's requests.
_WEBHOOK = re.compile(r"https://hooks\.slack\.com/services/(\w{1,40}/(\w{1,40})/\w{1,100})/?", re.ASCII)
# Apprise would read a comma, a space or a colon as a list of recipients, or as a name.
_ONE_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w.-]{1,189}")


@transaction.atomic
def choose(user: User, topics: Iterable[str], *, language: str, time_zone: str, summary_hour: int) -> None:
    chosen = [Topic(topic).value for topic in topics]
    had_summary = Topic.SUMMARY in preferences_of(user).topics
    values = {"topics": chosen, "language": language, "time_zone": time_zone, "summary_hour": summary_hour}
    AlertPreferences.objects.update_or_create(user=user, defaults=values)
    if not had_summary:
        user.alert_channels.update(summarised_at=clock.now())


def preferences_of(user: User) -> AlertPreferences:
    return AlertPreferences.objects.filter(user=user).first() or AlertPreferences(user=user)


def add_slack(user: User, webhook: str) -> None:
    if not (match := _WEBHOOK.fullmatch(webhook.strip())):
        raise Refused(Channel.BAD_WEBHOOK())
    add(user, Service.SLACK, encrypt(match[1].encode()), f"…/{match[2]}/…")


def add_mail(user: User, address: str) -> None:
    if not settings.MAIL_URL:
        raise Refused(Channel.NO_MAIL())
    try:
        validate_email(address := address.strip())
    except ValidationError:
        raise Refused(Channel.BAD_MAIL()) from None
    if not _ONE_ADDRESS.fullmatch(address):
        raise Refused(Channel.BAD_MAIL())
    add(user, Service.MAIL, address, address)


@transaction.atomic
def add(user: User, service: Service, address: str, label: str) -> AlertChannel:
    """Give the person this channel, in place of any other of theirs on the same service."""
    key = key_of_chat(address) if service == Service.TELEGRAM else AlertChannel.key_of(f"{service} {user.pk}")
    for replaced in AlertChannel.objects.filter(key=key).exclude(user=user):
        remove(replaced.owner, service)
    user.alert_channels.filter(service=service).delete()
    values = {"user": user, "service": service, "address": address, "label": label}
    channel, _ = AlertChannel.objects.get_or_create(key=key, defaults=values | sending.starting_now())
    message = Channel.ADDED(user=user, service=service.title(), label=label)
    events.record(None, "people.channel", message, actor=user)
    return channel


@transaction.atomic
def remove(user: User, service: Service) -> None:
    deleted, _ = user.alert_channels.filter(service=service).delete()
    if deleted:
        events.record(None, "people.channel", Channel.REMOVED(user=user, service=service.title()), actor=user)


def key_of_chat(chat_id: int | str) -> str:
    """A chat's key does not depend on the person, so that it can be linked to only one."""
    return AlertChannel.key_of(f"{Service.TELEGRAM} chat {chat_id}")
