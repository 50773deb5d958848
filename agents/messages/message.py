"""A reason as a code with values, which is worded in the reader's language."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from string import Formatter
from typing import Any, Self

from django.utils.translation import gettext

from agents import money
from agents.text import LONGEST_NOTE, printable, shorten

_MARK = '{"code":"'
_CODES: dict[str, "Code"] = {}
_AMOUNTS = {"money": money.dollars, "at_least": money.at_least, "plain": money.plain}


class Code(Enum):
    """A family of messages. Each member's value is its English wording, and calling it makes a message.

    Rows store a member as `family.name`, so renaming one leaves older rows in their stored English.
    A placeholder may have a format: `money`, `at_least`, `plain`, any that Decimal takes, or `word`, which
    translates a value such as a status. A list is joined with spaces, or with semicolons by `list`.
    """

    def __init__(self, wording: str) -> None:
        self.key = f"{type(self).__name__}.{self._name_}".lower()
        if _CODES.setdefault(self.key, self) is not self:
            raise TypeError(f"Two messages have the code {self.key}.")

    def __call__(self, **values: object) -> "Message":
        return Message(self, {name: _storable(value) for name, value in values.items()})


class Text(Code):
    VERBATIM = "{text}"
    JOINED = "{parts}"


class Message(str):
    """Text in the active language that also knows its code, as DRF's ErrorDetail does.

    String operations give plain text, so combine messages with `join`, or pass one as a value of another.
    """

    code: Code
    values: Mapping[str, Any]

    def __new__(cls, code: Code, values: Mapping[str, Any]) -> Self:
        message = super().__new__(cls, _Wording(gettext).of(code, values))
        message.code, message.values = code, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.code, self.values)


def join(*parts: str) -> str:
    """One message from several sentences. Empty ones are left out."""
    kept = [part for part in parts if part]
    return Text.JOINED(parts=kept) if len(kept) > 1 else next(iter(kept), "")


def has(message: object, code: Code) -> bool:
    """Whether a message, or one inside it, has this code."""
    return any(each.code is code for each in _within(message))


def translated_with(word: str) -> list[Code]:
    """The codes whose translation into the active language has this word, where their English does not."""
    return [code for code in _CODES.values() if word in gettext(code.value) and word not in code.value]


def in_english(message: str) -> str:
    """Plain English text, for a log or for another program."""
    return _Wording(str).of(message.code, message.values) if isinstance(message, Message) else str(message)


def store(message: str) -> str:
    """What a column holds. The English goes with it, for searching and in case the code is ever retired."""
    if not isinstance(message, Message):
        if not message.startswith(_MARK):
            return message
        message = Text.VERBATIM(text=message)
    stored = _to_json(message) | {"text": in_english(message)}
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))


def load(stored: str) -> str | None:
    """The message that `store` was given, or None where that was plain text."""
    if stored.startswith(_MARK):
        with suppress(ValueError, KeyError):
            data = json.loads(stored)
            with suppress(LookupError, ArithmeticError):
                return Message(_CODES[data["code"]], _from_json(data["values"]))
            return printable(str(data["text"]))
    return None


class _Wording(Formatter):
    def __init__(self, translate: Callable[[str], str]) -> None:
        self.translate = translate

    def of(self, code: Code, values: Mapping[str, Any]) -> str:
        return self.vformat(self.translate(code.value), (), values).strip()

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            return self.of(value.code, value.values)
        if isinstance(value, list):
            separator, each_spec = ("; ", "") if format_spec == "list" else (" ", format_spec)
            return separator.join(self.format_field(each, each_spec) for each in value)
        if format_spec == "word":
            return self.translate(value.replace("_", " "))
        if format_spec in _AMOUNTS:
            return _AMOUNTS[format_spec](Decimal(value))
        return format(Decimal(value), format_spec) if format_spec else str(value)


def _storable(value: object) -> Any:
    if isinstance(value, list | tuple):
        return [_storable(each) for each in value]
    text = value if isinstance(value, Message) else str(value)
    return text if isinstance(text, Message) else printable(shorten(text, LONGEST_NOTE))


def _within(value: object) -> Iterator[Message]:
    if isinstance(value, Message):
        yield value
        value = list(value.values.values())
    if isinstance(value, list):
        for each in value:
            yield from _within(each)


def _to_json(value: Any) -> Any:
    if isinstance(value, Message):
        return {"code": value.code.key, "values": {name: _to_json(v) for name, v in value.values.items()}}
    return [_to_json(each) for each in value] if isinstance(value, list) else value


def _from_json(values: Mapping[str, Any]) -> dict[str, Any]:
    def read(value: Any) -> Any:
        if isinstance(value, dict):
            return Message(_CODES[value["code"]], _from_json(value["values"]))
        return [read(each) for each in value] if isinstance(value, list) else value

    return {name: read(value) for name, value in values.items()}
