import django_filters
from django.db.models import QuerySet

from agents.access import permissions
from agents.models import AgentEvent
from agents.reports.agents import EventReport
from dashboard.api.base import Rows
from dashboard.api.inputs import AgentFilters, IdFilter, MomentFilter


class EventFilters(AgentFilters):
    kind = django_filters.CharFilter(
        lookup_expr="startswith", max_length=40, help_text="Or its start: trade."
    )
    level = django_filters.MultipleChoiceFilter(choices=AgentEvent.Level.choices, distinct=False)
    trade = IdFilter()
    after = IdFilter("pk", "gt", help_text="The id of the last event that you have.")
    since = MomentFilter("created_at", "gte")


class Events(Rows[AgentEvent]):
    """The log of your agents and of the whole desk, newest first."""

    queryset = AgentEvent.objects.none()
    serializer_class = EventReport
    filterset_class = EventFilters

    def visible(self) -> QuerySet[AgentEvent]:
        return permissions.visible_events(self.actor).select_related("agent", "actor").order_by("-pk")
