from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents import reports
from agents.access import permissions
from agents.models import Position
from agents.reports.trades import PositionReport, TradeReport, positions_of
from agents.strategy import manual_trades
from dashboard.api.base import Rows, post
from dashboard.api.inputs import AgentFilters, Input, Switch


class PositionFilters(AgentFilters):
    open = Switch("closed_at", "isnull")


class CloseInput(Input):
    percent = serializers.DecimalField(
        7, 4, required=False, help_text="The part of each leg to sell. All of it by default."
    )


class Positions(Rows[Position]):
    """Baskets that are held, or once were. Newest first."""

    queryset = Position.objects.none()
    serializer_class = PositionReport
    filterset_class = PositionFilters

    def visible(self) -> QuerySet[Position]:
        return positions_of(permissions.visible_agents(self.actor)).order_by("-pk")

    @post(TradeReport, CloseInput, status=201)
    def close(self, request: Request, pk: str) -> Response:
        """Queue its sale, whole or in part."""
        part = self.read(CloseInput)
        position = permissions.get_position(self.actor, int(pk))
        return Response(reports.trade(manual_trades.close(self.actor, position, **part)), 201)

    @post(TradeReport, status=201)
    def roll(self, request: Request, pk: str) -> Response:
        """Queue its renewal, which trades only if that beats holding."""
        return Response(reports.trade(manual_trades.roll(self.actor, self._position())), 201)

    @post(TradeReport, status=201)
    def redeem(self, request: Request, pk: str) -> Response:
        """Redeem those of its markets that have resolved."""
        position = self._position()
        return Response(reports.trade(manual_trades.redeem(self.actor, position.agent, position)), 201)

    def _position(self) -> Position:
        self.read()
        return permissions.get_position(self.actor, int(self.kwargs["pk"]))
