from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents import reports
from agents.access import permissions
from agents.execution import kill_switch
from agents.models import Agent, StoredFeed
from agents.reports.agents import AgentReport
from agents.risk import pauses
from agents.strategy import hiring, schedule
from dashboard.api.base import Rows, post
from dashboard.api.inputs import Dollars, Input, ReasonInput


class SettingsInput(Input):
    mode = serializers.ChoiceField(Agent.Mode.choices, required=False)
    interval_seconds = serializers.FloatField(
        source="interval",
        required=False,
        min_value=hiring.SHORTEST_INTERVAL.total_seconds(),
        max_value=hiring.LONGEST_INTERVAL.total_seconds(),
    )
    continuous = serializers.BooleanField(required=False)
    max_iterations = serializers.IntegerField(required=False, min_value=0, max_value=10**9)
    sync_positions = serializers.BooleanField(required=False)
    auto_redeem = serializers.BooleanField(required=False)
    converts = serializers.BooleanField(required=False)

    def validate_interval_seconds(self, seconds: float) -> timedelta:
        try:
            return timedelta(seconds=seconds)
        except ValueError:
            raise serializers.ValidationError("A valid number is required.") from None


class HireInput(SettingsInput):
    name = serializers.CharField(max_length=60)
    feed = serializers.CharField(default="demo", help_text="demo, polymarket, or a recording already in use.")
    capital = Dollars(required=False)

    def validate_feed(self, key: str) -> str:
        if key not in ("demo", "polymarket") and not StoredFeed.objects.filter(key=key).exists():
            raise serializers.ValidationError("Use demo or polymarket. Only a command can add a recording.")
        return key


class Agents(Rows[Agent]):
    """The agents that you hired or that are shared with you. An admin has them all."""

    queryset = Agent.objects.none()
    serializer_class = AgentReport
    filterset_fields = ("mode", "funds", "lifecycle")

    def visible(self) -> QuerySet[Agent]:
        return permissions.visible_agents(self.actor)

    @extend_schema(request=HireInput, responses={201: AgentReport})
    def create(self, request: Request) -> Response:
        """Hire an agent with paper funds."""
        return Response(reports.agent(hiring.hire(self.actor, **self.read(HireInput))), 201)

    @extend_schema(request=SettingsInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its mode or its schedule."""
        return self._do(hiring.adjust, **self.read(SettingsInput))

    @post(AgentReport)
    def fire(self, request: Request, pk: str) -> Response:
        """Stop it. Its waiting trades are canceled, and its positions stay."""
        return self._do(hiring.fire, **self.read())

    @post(AgentReport)
    def rehire(self, request: Request, pk: str) -> Response:
        """Start it again, with the account that it had."""
        return self._do(hiring.rehire, **self.read())

    @post(AgentReport)
    def cycle(self, request: Request, pk: str) -> Response:
        """Ask for a cycle now."""
        return self._do(schedule.run_now, **self.read())

    @post(AgentReport)
    def sync(self, request: Request, pk: str) -> Response:
        """Ask it to value its positions."""
        return self._do(schedule.sync, **self.read())

    @post(AgentReport, ReasonInput, throttle_classes=[])
    def halt(self, request: Request, pk: str) -> Response:
        """Stop its automatic orders."""
        return self._do(kill_switch.halt, **self.read(ReasonInput))

    @post(AgentReport)
    def resume(self, request: Request, pk: str) -> Response:
        """Lift its own halt."""
        return self._do(kill_switch.resume, **self.read())

    @post(AgentReport)
    def clear_pauses(self, request: Request, pk: str) -> Response:
        """Let it back into the markets that it avoids after a rejection, a failure or a loss."""
        return self._do(pauses.clear, **self.read())

    def _do(self, change: Any, **arguments: Any) -> Response:
        agent = permissions.get_agent(self.actor, self.kwargs["pk"])
        change(self.actor, agent, **arguments)
        agent.refresh_from_db()
        return Response(reports.agent(agent))
