from collections.abc import Callable
from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents import reports
from agents.access import permissions
from agents.errors import DutchbookError, NotFound
from agents.execution import attention, decisions, orders
from agents.execution.choices import COMPLETE, KEEP, UNWIND
from agents.marketdata.addresses import MOST_ADDRESSES, markets_at
from agents.models import Trade, TradeStatus
from agents.reports.trades import FullTradeReport, QuoteReport, TradeReport
from agents.strategy import manual_trades, resizing
from dashboard.api.base import Rows, post
from dashboard.api.errors import status_of
from dashboard.api.inputs import (
    AgentFilters,
    AgentName,
    Dollars,
    Id,
    IdFilter,
    Input,
    MomentFilter,
    ReasonInput,
)

MOST_AT_ONCE = 100


class TradeFilters(AgentFilters):
    status = django_filters.MultipleChoiceFilter(choices=TradeStatus.choices, distinct=False)
    kind = django_filters.ChoiceFilter(choices=Trade.Kind.choices)
    position = IdFilter()
    since = MomentFilter("created_at", "gte")
    until = MomentFilter("created_at", "lt")


class BasketInput(Input):
    agent = AgentName()
    addresses = serializers.ListField(
        child=serializers.CharField(max_length=2000),
        min_length=1,
        max_length=MOST_ADDRESSES,
        help_text="Polymarket addresses, slugs or market ids.",
    )
    budget = Dollars(required=False)


class RedemptionInput(Input):
    agent = AgentName()


class ApprovalInput(Input):
    version = serializers.IntegerField(
        required=False, min_value=1, help_text="The version that you saw. Any other is refused."
    )


class NamedApprovalInput(ApprovalInput):
    id = Id()


class BulkApprovalInput(Input):
    trades = serializers.ListField(child=NamedApprovalInput(), min_length=1, max_length=MOST_AT_ONCE)


class RefusalReport(serializers.Serializer[Any]):
    id = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField()


class BulkApprovalReport(serializers.Serializer[Any]):
    accepted = TradeReport(many=True)
    refused = RefusalReport(many=True)


class ResizeInput(Input):
    max_cost = Dollars()


class RepairInput(Input):
    choice = serializers.ChoiceField([COMPLETE, UNWIND, KEEP])
    seen = serializers.DecimalField(16, 6, required=False, help_text="The `result` that you saw for it.")


class VoidInput(Input):
    order = Id()


class Trades(Rows[Trade]):
    """The queue and its history, newest first."""

    queryset = Trade.objects.none()
    filterset_class = TradeFilters

    def visible(self) -> QuerySet[Trade]:
        trades = Trade.objects.filter(agent__in=permissions.visible_agents(self.actor))
        return trades.select_related("agent", "decided_by").order_by("-pk")

    def get_serializer_class(self) -> type[TradeReport]:
        return FullTradeReport if self.action == "retrieve" else TradeReport

    @extend_schema(request=BasketInput, responses={201: TradeReport})
    def create(self, request: Request) -> Response:
        """Price the best basket in these markets, and queue it."""
        return Response(reports.trade(self._basket(manual_trades.open_markets)), 201)

    @post(QuoteReport, BasketInput, detail=False)
    def price(self, request: Request) -> Response:
        """What queueing a basket would come to. It changes nothing."""
        return Response(QuoteReport(self._basket(manual_trades.price)).data)

    @post(TradeReport, RedemptionInput, status=201, detail=False)
    def redeem(self, request: Request) -> Response:
        """Redeem all that an agent holds in resolved markets."""
        agent = permissions.get_agent(self.actor, self.read(RedemptionInput).get("agent"))
        return Response(reports.trade(manual_trades.redeem(self.actor, agent)), 201)

    @post(TradeReport, ApprovalInput)
    def approve(self, request: Request, pk: str) -> Response:
        """Approve it. It stays pending while it needs a second person."""
        return self._do(decisions.approve, **self.read(ApprovalInput))

    @post(BulkApprovalReport, BulkApprovalInput, detail=False)
    def approve_many(self, request: Request) -> Response:
        """Approve these, in this order. One refusal does not stop the rest."""
        wanted = self.read(BulkApprovalInput)["trades"]
        permissions.require(self.actor, permissions.Role.APPROVER, "approve a trade")
        accepted, refused = [], []
        for each in wanted:
            try:
                trade = permissions.get_trade(self.actor, each["id"])
                accepted.append(decisions.approve(self.actor, trade, version=each.get("version")))
            except DutchbookError as error:
                refused.append({"id": each["id"], "status": status_of(error), "detail": str(error)})
        return Response(BulkApprovalReport({"accepted": accepted, "refused": refused}).data)

    @post(TradeReport, ResizeInput)
    def resize(self, request: Request, pk: str) -> Response:
        """Solve it again at a smaller size. The new version waits for approval."""
        return self._do(resizing.resize, **self.read(ResizeInput))

    @post(TradeReport, ReasonInput)
    def reject(self, request: Request, pk: str) -> Response:
        """Reject it. Its markets then cool down."""
        return self._do(decisions.reject, **self.read(ReasonInput))

    @post(TradeReport, ReasonInput)
    def cancel(self, request: Request, pk: str) -> Response:
        """Withdraw it before it starts."""
        return self._do(decisions.cancel, **self.read(ReasonInput))

    @post(TradeReport)
    def execute(self, request: Request, pk: str) -> Response:
        """Hand an approved trade to the orders worker now."""
        return self._do(decisions.execute, **self.read())

    @post(TradeReport, status=201)
    def requote(self, request: Request, pk: str) -> Response:
        """Queue an expired trade again, at today's prices."""
        return self._do(manual_trades.requote, status=201, **self.read())

    @post(TradeReport, RepairInput)
    def repair(self, request: Request, pk: str) -> Response:
        """Take one of the choices in the `situation` of a trade that needs attention."""
        body = self.read(RepairInput)
        return self._do(attention.choose, name=body["choice"], seen=body.get("seen"))

    @post(TradeReport, VoidInput)
    def void(self, request: Request, pk: str) -> Response:
        """Declare that one of its unknown orders never reached the venue."""
        order_id, trade = self.read(VoidInput)["order"], permissions.get_trade(self.actor, int(pk))
        order = trade.orders.filter(pk=order_id).first()
        if order is None:
            raise NotFound(f"{trade} has no order {order_id}.")
        orders.declare_void(self.actor, order)
        return Response(reports.trade(trade))

    def _do(self, decide: Callable[..., Trade], status: int = 200, **arguments: Any) -> Response:
        trade = permissions.get_trade(self.actor, int(self.kwargs["pk"]))
        return Response(reports.trade(decide(self.actor, trade, **arguments)), status)

    def _basket(self, use: Callable[..., Any]) -> Any:
        body = self.read(BasketInput)
        agent = permissions.get_agent(self.actor, body.get("agent"))
        return use(self.actor, agent, markets_at(agent.feed, body["addresses"]), body.get("budget"))
