"""Links a private chat to one person, by a code that the dashboard shows them once."""

import secrets
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from agents.access import credentials
from agents.errors import Refused
from agents.messages.chat import Chat
from agents.models import AlertChannel, ChatBot, ChatInvitation, Service
from agents.ops import telegram
from agents.ops.alerts import channels
from agents.platform import clock
from agents.text import one_line

CODE_LIFE = timedelta(minutes=10)


class Link(NamedTuple):
    bot: ChatBot
    code: str

    @property
    def url(self) -> str:
        """Opens the bot's chat, where Start sends it the code."""
        return f"https://t.me/{self.bot.username}?start={self.code}"


def invite(user: User) -> Link:
    """Make a code for the person to send to the bot. It replaces any earlier one."""
    if not settings.TELEGRAM_TOKEN:
        raise Refused(Chat.OFF())
    if not (bot := ChatBot.objects.filter(pk=telegram.bot_id()).first()):
        raise Refused(Chat.NOT_CONNECTED())
    code = secrets.token_hex(16)
    values = {"digest": credentials.digest(code), "expires_at": clock.now() + CODE_LIFE}
    ChatInvitation.objects.update_or_create(user=user, defaults=values)
    return Link(bot, code)


def use_code(text: str) -> ChatInvitation | None:
    """Use up the code that a message ends with, and return its invitation."""
    digest = credentials.digest(text.rpartition(" ")[2].strip().lower())
    found = ChatInvitation.objects.filter(digest=digest, user__is_active=True).select_related("user").first()
    return found if found and ChatInvitation.objects.filter(digest=digest).delete()[0] else None


@transaction.atomic
def link(invitation: ChatInvitation, account: telegram.Account) -> AlertChannel:
    if invitation.expires_at <= clock.now():
        raise Refused(Chat.CODE_EXPIRED())
    name = f"@{account.username}" if account.username else account.first_name
    return channels.add(invitation.user, Service.TELEGRAM, str(account.id), one_line(name, 100))


def channel_of(chat_id: int) -> AlertChannel | None:
    """The chat's channel, with its person as they are now."""
    return AlertChannel.objects.chats().filter(key=channels.key_of_chat(chat_id)).first()
