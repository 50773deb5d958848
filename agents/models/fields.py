from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar

import msgspec
from django.core.validators import MaxLengthValidator
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.functions import Replace, StrIndex, Substr
from django.db.models.lookups import Contains, GreaterThan

from agents import messages
from agents.messages import Code, Message
from agents.text import LONGEST_NOTE, LONGEST_TITLE, one_line, printable, shorten

T = TypeVar("T")
Set = TypeVar("Set", contravariant=True)
Get = TypeVar("Get", covariant=True)


class MillionthsField(models.DecimalField[Set, Get]):
    """A Decimal stored as whole millionths, because SQLite would add decimals as floats."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.update(max_digits=18, decimal_places=6)
        super().__init__(*args, **kwargs)

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        del kwargs["max_digits"], kwargs["decimal_places"]
        return name, path, args, kwargs

    def get_internal_type(self) -> str:
        return "BigIntegerField"

    def get_db_prep_value(self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False) -> Any:
        if value is None or hasattr(value, "as_sql"):
            return value
        millionths = self.to_python(value).scaleb(6)
        if millionths != int(millionths):
            raise ValueError(f"{value} is not a whole number of millionths")
        return int(millionths)

    def from_db_value(self, value: int | None, expression: Any, connection: Any) -> Decimal | None:
        if value is None:
            return None
        amount = Decimal(value).scaleb(-6)
        return amount.normalize() if value % 10_000 else amount.quantize(Decimal("0.01"))


class FreeTextField(models.TextField[Set, Get]):
    """Text that the venue or a person had a hand in. It is bounded and made printable, both ways.

    Reading cleans it too, for rows that an earlier release stored. A form refuses what would be cut.
    """

    longest = LONGEST_NOTE

    @classmethod
    def cleaned(cls, text: str) -> str:
        return printable(shorten(text, cls.longest))

    def deconstruct(self) -> Any:
        """To the database, and so to migrations, it is a plain TextField."""
        name, _, args, kwargs = super().deconstruct()
        return name, "django.db.models.TextField", args, kwargs

    def validate(self, value: Any, model_instance: models.Model | None) -> None:
        super().validate(value, model_instance)
        MaxLengthValidator(self.longest)(value or "")

    def get_prep_value(self, value: Any) -> Any:
        return (text := super().get_prep_value(value)) and self.cleaned(text)

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> str | None:
        return value and self.cleaned(value)


class OneLineField(FreeTextField[Set, Get]):
    """Free text that is shown as a title or in a banner."""

    longest = LONGEST_TITLE

    @classmethod
    def cleaned(cls, text: str) -> str:
        return one_line(text, cls.longest)


class MessageField(FreeTextField[Set, Get]):
    """A reason, stored as a code with its values, and worded in the reader's language when it is loaded.

    Plain text, such as a person's words or a sentence that an earlier release stored, stays as it is.
    """

    def get_prep_value(self, value: Any) -> Any:
        return value and messages.store(value if isinstance(value, Message) else self.cleaned(value))

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> str | None:
        return value and (messages.load(value) or self.cleaned(value))


class OneLineMessageField(MessageField[Set, Get], OneLineField[Set, Get]):
    """A reason that is shown in a banner. A message that does not fit is cut, and kept as plain text."""

    def get_prep_value(self, value: Any) -> Any:
        fits = not value or self.cleaned(value) == value
        return super().get_prep_value(value if fits else messages.in_english(value))


class MessageJSONField(models.JSONField[Any, Any]):
    """JSON that may hold messages at any depth. They are stored and loaded as MessageField does it."""

    def deconstruct(self) -> Any:
        name, _, args, kwargs = super().deconstruct()
        return name, "django.db.models.JSONField", args, kwargs

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(_map_text(messages.store, value))

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        loaded = super().from_db_value(value, expression, connection)
        return _map_text(lambda text: messages.load(text) or text, loaded)


def _map_text(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _map_text(change, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_map_text(change, each) for each in value]
    return change(value) if isinstance(value, str) else value


@MessageField.register_lookup
class EnglishText(models.Transform):
    """`message__text__icontains` searches a message's English, and not the code and values before it."""

    lookup_name = "text"
    output_field = models.TextField()

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> Any:
        start = StrIndex(self.lhs, models.Value('},"text":"'))
        text = models.Case(
            models.When(GreaterThan(start, 0), then=Substr(self.lhs, start + 10)),
            default=self.lhs,
            output_field=self.output_field,
        )
        unquoted = Replace(text, models.Value('\\"'), models.Value('"'), output_field=self.output_field)
        return compiler.compile(unquoted.resolve_expression(compiler.query))


@MessageField.register_lookup
class HasCode(Contains):
    """`reason__code=Halt.KILL_SWITCH` finds the rows whose message has that code, alone or as a part."""

    lookup_name = "code"

    def __init__(self, lhs: Any, code: Code) -> None:
        super().__init__(lhs, f'"code":"{code.key}"')

    def get_rhs_op(self, connection: BaseDatabaseWrapper, rhs: str) -> str:
        return str(connection.operators["contains"] % rhs)  # type: ignore[attr-defined]


def to_json(value: object) -> Any:
    """Frozen dataclasses as a JSONField holds them, with amounts as strings."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=messages.in_english))


def from_json(data: object, kind: type[T]) -> T:
    return msgspec.convert(data, kind)


class Leased(models.Model):
    """A row that one worker at a time may act on."""

    lease_token = models.CharField(max_length=32, blank=True, editable=False)
    lease_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True
