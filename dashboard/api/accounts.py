"""Fills, monthly statements, and the records as CSV."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import permissions
from agents.errors import Refused
from agents.models import Agent, Fill
from agents.portfolio import exports, statements
from agents.reports.accounts import BookedFillReport, ExportReport, StatementReport
from dashboard.api.base import DeskViewSet, Rows
from dashboard.api.inputs import AgentFilters, IdFilter, Input, MomentFilter
from dashboard.downloads import csv_response


class FillFilters(AgentFilters):
    trade = IdFilter("order__trade")
    position = IdFilter("order__trade__position")
    market = django_filters.CharFilter("order__market__venue_id")
    status = django_filters.ChoiceFilter(choices=Fill.Status.choices)
    since = MomentFilter("matched_at", "gte")
    until = MomentFilter("matched_at", "lt")

    def of_agent(self, rows: QuerySet[Any], field: str, name: str) -> QuerySet[Any]:
        return rows.filter(order__trade__agent=permissions.get_agent(self.request.user, name))


class Fills(Rows[Fill]):
    """Every match of your agents' orders, newest first."""

    queryset = Fill.objects.none()
    serializer_class = BookedFillReport
    filterset_class = FillFilters

    def visible(self) -> QuerySet[Fill]:
        fills = Fill.objects.filter(order__trade__agent__in=permissions.visible_agents(self.actor))
        return fills.prefetch_related("order__market", "order__trade__agent").order_by("-pk")


class PeriodQuery(Input):
    agent = serializers.CharField(required=False, help_text="A name or an id. All of yours by default.")
    year = serializers.CharField(required=False, help_text="A calendar year in UTC, such as 2026.")
    month = serializers.CharField(required=False, help_text="A month in UTC, such as 2026-03.")


class OverAPeriod(DeskViewSet[Any]):
    filter_backends = []

    def asked(self, *ignored: str) -> tuple[list[Agent], exports.Period]:
        """The agents and the period of the query. A misspelt `year` must not pass for all years."""
        given = {name: value for name, value in self.request.query_params.items() if name not in ignored}
        query = PeriodQuery(data=given)
        query.is_valid(raise_exception=True)
        try:
            period = exports.Period.named(query.validated_data.get("year"), query.validated_data.get("month"))
        except Refused as error:
            raise serializers.ValidationError(str(error)) from error
        return permissions.named_or_all(self.actor, query.validated_data.get("agent")), period


class Statements(OverAPeriod):
    """Each agent's account month by month, in UTC and with positions at cost. Newest first."""

    serializer_class = StatementReport

    @extend_schema(parameters=[PeriodQuery])
    def list(self, request: Request) -> Response:
        agents, period = self.asked("page", "page_size")
        months = [(agent, month) for agent in agents for month in statements.months(agent) if month in period]
        newest: Any = sorted(months, key=lambda pair: pair[1], reverse=True)
        drawn = [
            (agent, statements.of(agent, month)) for agent, month in self.paginate_queryset(newest) or ()
        ]
        return self.get_paginated_response(StatementReport(drawn, many=True).data)  # type: ignore[arg-type]


class Exports(OverAPeriod):
    """The records as CSV, with a header row."""

    serializer_class = ExportReport
    pagination_class = None
    lookup_value_regex = "[^/]{1,40}"

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that accepts only CSV gets it, and any failure as JSON."""
        return super().perform_content_negotiation(request, force=True)

    def list(self, request: Request) -> Response:
        """The exports that there are, with their columns."""
        return Response([{"name": name, "columns": exports.columns(name)} for name in exports.EXPORTS])

    @extend_schema(
        parameters=[PeriodQuery, OpenApiParameter("id", str, OpenApiParameter.PATH, enum=[*exports.EXPORTS])],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def retrieve(self, request: Request, pk: str) -> StreamingHttpResponse:
        agents, period = self.asked()
        try:
            return csv_response(exports.csv_chunks(pk, agents, period), pk, period.name)
        except Refused as error:
            raise serializers.ValidationError({"agent": str(error)}) from error
