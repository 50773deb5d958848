"""Answers one message or one pressed button. Groups and strangers get nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape

from django.contrib.auth.models import User
from django.utils import translation
from django.utils.translation import gettext as _

from agents.errors import DutchbookError
from agents.models import AlertChannel, ChatInvitation
from agents.ops import telegram
from agents.ops.alerts import channels, text
from agents.ops.chat import commands, decisions, linking
from agents.ops.chat.decisions import Reply
from agents.ops.telegram import Account, CallbackQuery, Message, TelegramError, Update

LONGEST_REFUSAL = 1000


def handle(update: Update) -> None:
    if update.callback_query:
        _pressed(update.callback_query)
    elif update.message:
        _typed(update.message)


def is_private(message: Message, sender: Account) -> bool:
    return message.chat.type == "private" and message.chat.id == sender.id


def _pressed(query: CallbackQuery) -> None:
    message = query.message
    if message and is_private(message, query.sender) and (channel := linking.channel_of(message.chat.id)):
        notice = ""
        with _replying(channel.owner, message.chat.id):
            reply = decisions.press(channel, message.message_id, query.data)
            if reply.is_question:
                _send(channel, reply)
            else:
                notice = reply.text
        telegram.answer(query, notice)


def _typed(message: Message) -> None:
    # Even in a group, where others have now seen it, a code is used up.
    invitation = linking.use_code(message.text)
    if not message.sender or not is_private(message, message.sender) or message.forward_origin:
        return
    if invitation:
        _welcome(invitation, message.sender)
    elif channel := linking.channel_of(message.chat.id):
        with _replying(channel.owner, message.chat.id):
            _send(channel, _reply_to(channel, message))


def _reply_to(channel: AlertChannel, message: Message) -> Reply:
    command, words = commands.parse(message.text)
    if command or not channel.question:
        decisions.forget_question(channel)
        return Reply(commands.run(channel.owner, command, words))
    is_code = decisions.awaits_code(channel)
    try:
        return decisions.answer(channel, message.text)
    finally:
        if is_code:
            with suppress(TelegramError):
                telegram.delete(message)


def _welcome(invitation: ChatInvitation, account: Account) -> None:
    with _replying(invitation.user, account.id):
        channel = linking.link(invitation, account)
        linked = _("This chat is now linked to %s.") % text.as_text(invitation.user.username)
        _send(channel, Reply(f"{linked}\n\n{commands.help_text()}"))


def _send(channel: AlertChannel, reply: Reply) -> None:
    if reply.buttons:
        telegram.send_html(int(channel.address), escape(reply.text), [reply.buttons])
    else:
        telegram.send_text(int(channel.address), reply.text)


@contextmanager
def _replying(user: User, chat_id: int) -> Iterator[None]:
    """Speak the person's language, and tell them of a refusal."""
    with translation.override(channels.preferences_of(user).language):
        try:
            yield
        except TelegramError:
            raise
        except DutchbookError as refusal:
            telegram.send_text(chat_id, text.as_text(str(refusal), LONGEST_REFUSAL))
