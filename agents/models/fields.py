from decimal import Decimal
from typing import Any, TypeVar

import msgspec
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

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


def to_json(value: object) -> Any:
    """Frozen dataclasses as a JSONField holds them, with amounts as strings."""
    return msgspec.json.decode(msgspec.json.encode(value))


def from_json(data: object, kind: type[T]) -> T:
    return msgspec.convert(data, kind)


class Leased(models.Model):
    """A row that one worker at a time may act on."""

    lease_token = models.CharField(max_length=32, blank=True, editable=False)
    lease_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True
