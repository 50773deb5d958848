"""The few methods of Telegram's Bot API that the desk calls: https://core.telegram.org/bots/api"""

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import httpx
import msgspec
from django.conf import settings

from agents.errors import DutchbookError
from agents.messages.chat import Chat
from agents.text import one_line, shorten

T = TypeVar("T")

TIMEOUT = 10
# In UTF-16 code units, of which a character takes one or two.
LONGEST_MESSAGE = 4096
LONGEST_ANSWER = 200

# httpx logs each request's address, and the token is part of it.
logging.getLogger("httpx").addFilter(
    lambda record: not (settings.TELEGRAM_TOKEN and settings.TELEGRAM_TOKEN in record.getMessage())
)


class TelegramError(DutchbookError):
    """A call that failed. It has no `status` if no answer came."""

    def __init__(self, message: str, status: int | None = None, retry_after: int = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class Account(msgspec.Struct):
    id: int
    first_name: str = ""
    username: str = ""


class Conversation(msgspec.Struct):
    id: int
    type: str


class Message(msgspec.Struct):
    message_id: int
    chat: Conversation
    sender: Account | None = msgspec.field(name="from", default=None)
    text: str = ""
    forward_origin: Any = None


class CallbackQuery(msgspec.Struct):
    id: str
    sender: Account = msgspec.field(name="from")
    message: Message | None = None
    data: str = ""


class Update(msgspec.Struct):
    update_id: int
    message: Message | None = None
    callback_query: CallbackQuery | None = None


class Button(NamedTuple):
    text: str
    data: str


Keyboard = Sequence[Sequence[Button]]


class _Parameters(msgspec.Struct):
    retry_after: int = 0


class _Reply(msgspec.Struct):
    ok: bool
    result: Any = None
    description: str = ""
    parameters: _Parameters = msgspec.field(default_factory=_Parameters)


def bot_id() -> int:
    return int(str(settings.TELEGRAM_TOKEN).partition(":")[0])


def get_me() -> Account:
    return _call("getMe", Account)


def has_webhook() -> bool:
    return bool(_call("getWebhookInfo", dict).get("url"))


def set_commands(commands: dict[str, str], language: str) -> None:
    listed = [{"command": name, "description": words} for name, words in commands.items()]
    _call("setMyCommands", bool, commands=listed, language_code=language, scope={"type": "all_private_chats"})


def get_updates(offset: int, wait: int) -> list[Update]:
    """Confirm every update before `offset`, and wait up to `wait` seconds for the next ones."""
    kinds = ["message", "callback_query"]
    return _call("getUpdates", list[Update], offset=offset, timeout=wait, allowed_updates=kinds)


def send_text(chat_id: int, text: str) -> None:
    """Send plain text, in several messages if it is too long for one."""
    for part in _parts(text):
        _call("sendMessage", Message, chat_id=chat_id, text=part, link_preview_options={"is_disabled": True})


def send_html(chat_id: int, html: str, keyboard: Keyboard) -> int:
    return _call("sendMessage", Message, chat_id=chat_id, **_content(html, keyboard)).message_id


def edit_html(chat_id: int, message_id: int, html: str, keyboard: Keyboard) -> None:
    _call("editMessageText", Message, chat_id=chat_id, message_id=message_id, **_content(html, keyboard))


def delete(message: Message) -> None:
    _call("deleteMessage", bool, chat_id=message.chat.id, message_id=message.message_id)


def answer(query: CallbackQuery, text: str = "") -> None:
    """End the wait that a pressed button shows."""
    _call("answerCallbackQuery", bool, callback_query_id=query.id, text=shorten(text, LONGEST_ANSWER))


def length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _parts(text: str) -> Iterator[str]:
    part = ""
    for line in (shorten(line, LONGEST_MESSAGE // 2 - 1) for line in text.splitlines()):
        if length(part + line) >= LONGEST_MESSAGE:
            yield part.strip()
            part = ""
        part += f"{line}\n"
    if part.strip():
        yield part.strip()


def _content(html: str, keyboard: Keyboard) -> dict[str, Any]:
    rows = [[{"text": button.text, "callback_data": button.data} for button in row] for row in keyboard]
    return {
        "text": html,
        "parse_mode": "HTML",
        "link_preview_options": {"is_disabled": True},
        "reply_markup": {"inline_keyboard": rows},
    }


@cache
def _client() -> httpx.Client:
    return httpx.Client()


def _call(method: str, result: type[T], **parameters: Any) -> T:
    url = f"{settings.TELEGRAM_URL}/bot{settings.TELEGRAM_TOKEN}/{method}"
    try:
        response = _client().post(url, json=parameters, timeout=TIMEOUT + parameters.get("timeout", 0))
        reply = msgspec.json.decode(response.content, type=_Reply)
        if reply.ok:
            return msgspec.convert(reply.result, result)
    except (httpx.HTTPError, msgspec.MsgspecError) as error:
        # The error's own text may repeat the address.
        raise TelegramError(Chat.UNREACHABLE(error=type(error).__name__)) from None
    known = {401: Chat.BAD_TOKEN(), 404: Chat.BAD_TOKEN(), 409: Chat.CONFLICT()}
    why = known.get(response.status_code) or Chat.REFUSED(description=one_line(reply.description))
    raise TelegramError(why, response.status_code, reply.parameters.retry_after)
