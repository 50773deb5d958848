"""Serializer fields that write ids and amounts as strings, so that no reader rounds them."""

from typing import Any, TypeVar

from django.db import models
from rest_framework import serializers

Row = TypeVar("Row", bound=models.Model)


class Amount(serializers.DecimalField):
    """A number with all the digits that it has."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=None, decimal_places=None, **options)


class Report(serializers.ModelSerializer[Row]):
    """A serializer that names each field, so that a new and perhaps secret column never leaks."""

    id = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            # The schema then promises that the field is always there.
            field.read_only, field.required = True, False
        return fields
