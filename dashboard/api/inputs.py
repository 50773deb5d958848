"""The parts that request bodies and filters are made of."""

from collections.abc import Mapping
from datetime import UTC
from decimal import Decimal
from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.access import permissions

ID_PATTERN = "[0-9]{1,18}"


class Input(serializers.Serializer[Any]):
    """A request body that refuses unknown keys: a misspelt `budget` must not buy at full size."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            known = f"The fields are: {', '.join(self.fields)}." if self.fields else "This takes no fields."
            raise serializers.ValidationError({name: [f"No such field. {known}"] for name in unknown})
        return super().to_internal_value(data)


class Id(serializers.RegexField):
    """An id, written as a string or as a number."""

    default_error_messages = {"invalid": "An id is a whole number."}

    def __init__(self, **options: Any) -> None:
        super().__init__(f"^{ID_PATTERN}$", **options)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return int(super().run_validation(data))


class Dollars(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(16, 6, min_value=Decimal("0.01"), max_value=Decimal(10**9), **options)


class AgentName(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(required=False, help_text="A name or an id. Not needed while you have one agent.")


class ReasonInput(Input):
    reason = serializers.CharField(default="", allow_blank=True, max_length=1000)


class IdFilter(django_filters.NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, min_value=0, max_value=10**18, **options)


class MomentFilter(django_filters.IsoDateTimeFilter):  # type: ignore[misc]
    def filter(self, rows: QuerySet[Any], value: Any) -> Any:
        # At the calendar's two ends, a time cannot be converted to UTC.
        if value and not 1 < value.year < 9999:
            raise serializers.ValidationError("A time must be in the years 2 to 9998.")
        # PostgreSQL refuses an offset of 16 hours or more.
        return super().filter(rows, value and value.astimezone(UTC))


class AgentFilters(django_filters.FilterSet):  # type: ignore[misc]
    """For rows that belong to an agent."""

    agent = django_filters.CharFilter(method="of_agent", help_text="A name or an id.")

    def of_agent(self, rows: QuerySet[Any], field: str, name: str) -> QuerySet[Any]:
        return rows.filter(agent=permissions.get_agent(self.request.user, name))


@extend_schema_field(bool)
class Switch(django_filters.TypedChoiceFilter):  # type: ignore[misc]
    """A strict boolean filter. Django's own takes a misspelt value for no filter at all."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        choices = [("true", "true"), ("false", "false")]
        super().__init__(*arguments, choices=choices, coerce=lambda text: text == "true", **options)


class FeedFilters(AgentFilters):
    """For rows that belong to a feed. `agent` stands for its feed."""

    def of_agent(self, rows: QuerySet[Any], field: str, name: str) -> QuerySet[Any]:
        return rows.filter(feed=permissions.get_agent(self.request.user, name).feed)
