"""Desk-wide endpoints: the kill switch, and the current user."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.execution import kill_switch
from agents.reports.people import PersonReport
from agents.risk import halts
from dashboard.api.base import DeskViewSet, post
from dashboard.api.inputs import ReasonInput


class SwitchReport(serializers.Serializer[Any]):
    halted = serializers.CharField(
        allow_blank=True, help_text="Why the desk is halted. Empty while it is not."
    )


class Desk(DeskViewSet[Any]):
    @extend_schema(responses=PersonReport)
    @action(["GET"], detail=False)
    def me(self, request: Request) -> Response:
        """Who the token acts as."""
        return Response(PersonReport(self.actor).data)

    @extend_schema(responses=SwitchReport)
    @action(["GET"], detail=False, url_path="kill-switch")
    def kill_switch(self, request: Request) -> Response:
        """Whether the whole desk is halted."""
        return _switch()

    @post(SwitchReport, ReasonInput, detail=False, throttle_classes=[])
    def halt(self, request: Request) -> Response:
        """Stop every automatic order of every agent."""
        kill_switch.halt(self.actor, **self.read(ReasonInput))
        return _switch()

    @post(SwitchReport, detail=False)
    def resume(self, request: Request) -> Response:
        """Lift the kill switch. An agent's own halt stays."""
        kill_switch.resume(self.actor, **self.read())
        return _switch()


def _switch() -> Response:
    return Response({"halted": halts.why_desk_halted()})
