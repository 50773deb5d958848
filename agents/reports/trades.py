from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery, Sum
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents import messages
from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.edge import Edge
from agents.execution import attention, orders, trade_terms
from agents.execution.choices import Choice
from agents.messages.portfolio import PositionNews
from agents.models import Agent, Fill, Holding, Order, Position, Trade
from agents.models.fields import MillionthsField
from agents.money import ZERO
from agents.reports.fields import Amount, Report


class LegReport(serializers.Serializer[Leg]):
    market = serializers.CharField()
    side = serializers.CharField()
    shares = Amount()
    limit = Amount()
    cost = Amount(help_text="Before the fee. For a sale, its proceeds.")
    fee = Amount()


class BasketReport(serializers.Serializer[Basket]):
    legs = LegReport(many=True)
    cost = Amount()
    fees = Amount()
    worst_case_profit = Amount()
    returns_at = serializers.DateTimeField(allow_null=True)
    loses_if_cancelled = serializers.BooleanField()


class EdgeReport(serializers.Serializer[Edge]):
    net_edge = Amount(
        source="net", help_text="The profit, less the cost of cash, less the risk times its chance."
    )
    worst_case_profit = Amount()
    cost_of_cash = Amount()
    leg_risk = Amount()
    failure_chance = Amount(help_text="A fraction: 0.2 is 20%.")


class QuoteReport(serializers.Serializer[trade_terms.Quote]):
    basket = BasketReport()
    max_cost = Amount()
    min_profit = Amount()
    annualised_return = Amount(help_text="A fraction: 0.25 is 25% a year.")
    leg_risk = Amount(source="edge.leg_risk")
    edge = EdgeReport()
    quoted_at = serializers.DateTimeField()


class FillReport(Report[Fill]):
    class Meta:
        model = Fill
        fields = ("id", "shares", "amount", "fee", "status", "transaction")


class OrderReport(Report[Order]):
    market = serializers.CharField(source="market.venue_id")
    fills = FillReport(many=True)

    class Meta:
        model = Order
        fields = ("id", "market", "side", "is_buy", "shares", "limit", "hash", "status", "fills")


class ChoiceReport(serializers.Serializer[Choice]):
    name = serializers.CharField()
    result = Amount(help_text="The worst-case profit of the whole position afterwards.")
    if_confirmed = Amount(
        allow_null=True,
        help_text="The same if a fill that has failed is confirmed after all.",
    )
    legs = LegReport(many=True)
    is_buy = serializers.BooleanField()


class SituationReport(serializers.Serializer[attention.Situation]):
    worst_case = Amount(help_text="The worst-case profit if nothing is done.")
    choices = ChoiceReport(many=True)
    unsettled_orders = serializers.ListField(child=serializers.CharField())
    at = serializers.DateTimeField()


class TradeReport(Report[Trade]):
    agent = serializers.CharField()
    position_id = serializers.CharField(allow_null=True)
    decided_by = serializers.CharField(allow_null=True)
    legs = serializers.SerializerMethodField()
    edge = EdgeReport(allow_null=True, help_text="Of an opening.")

    class Meta:
        model = Trade
        fields: tuple[str, ...] = (
            *("id", "agent", "kind", "status", "status_reason", "title", "source", "reason", "priority"),
            *("version", "position_id", "expected_profit", "actual_profit", "max_cost", "min_profit"),
            *("min_proceeds", "repair_allowance", "approvals_needed", "created_at", "expires_at"),
            *("decided_by", "decided_at", "finished_at", "legs", "edge", "part"),
        )

    @extend_schema_field(LegReport(many=True))
    def get_legs(self, trade: Trade) -> Any:
        return trade.quote["legs"] if trade.quote else trade.sale


class FullTradeReport(TradeReport):
    situation = serializers.SerializerMethodField(help_text="Where it stood when it last needed attention.")
    orders = serializers.SerializerMethodField()

    class Meta(TradeReport.Meta):
        fields = (*TradeReport.Meta.fields, "quote", "rule_values", "checks", "situation", "orders")

    @extend_schema_field(SituationReport(allow_null=True))
    def get_situation(self, trade: Trade) -> Any:
        return SituationReport(attention.situation_of(trade)).data if trade.situation else None

    @extend_schema_field(OrderReport(many=True))
    def get_orders(self, trade: Trade) -> Any:
        return OrderReport(orders.of(trade), many=True).data


class HoldingReport(Report[Holding]):
    market = serializers.CharField(source="market.venue_id")
    question = serializers.CharField(source="market.question")

    class Meta:
        model = Holding
        fields = ("id", "market", "question", "side", "token", "shares")


def positions_of(agents: Iterable[Agent]) -> QuerySet[Position]:
    """The agents' positions, with all that their report reads."""
    bought = Fill.objects.filter(order__trade__position=OuterRef("pk"), order__is_buy=True)
    paid = (
        bought.exclude(status=Fill.Status.FAILED)
        .values("order__trade__position")
        .annotate(paid=Sum(F("amount") + F("fee"), output_field=MillionthsField()))
    )
    positions = Position.objects.filter(agent__in=agents).annotate(paid=Subquery(paid.values("paid")))
    return positions.select_related("agent").prefetch_related("holdings__market")


def cost_of(position: Position) -> Decimal:
    """The cost still in one of `positions_of`, or once it has ended, all that was paid for it."""
    return (vars(position)["paid"] or ZERO) if position.closed_at else position.invested


def warning_of(position: Position) -> str:
    lost = [relation for relation in position.relations if not relation.trusted]
    if not lost or position.closed_at:
        return position.warning
    return messages.join(
        position.warning, PositionNews.PROOF_LOST(title=position.title, relation=lost[0].reason)
    )


class PositionReport(Report[Position]):
    agent = serializers.CharField()
    holdings = HoldingReport(many=True)
    value = Amount()
    cost = serializers.SerializerMethodField(help_text="Still in it. Once it has ended, all that it cost.")
    realised_profit = Amount(source="realised")
    warning = serializers.SerializerMethodField()

    class Meta:
        model = Position
        fields = (
            *("id", "agent", "title", "invested", "realised", "guaranteed", "sale_value", "valued_at"),
            *("value", "profit", "proof_lost_at", "cost", "realised_profit"),
            *("warning", "opened_at", "renewed_at", "returns_at", "closed_at", "holdings"),
        )

    @extend_schema_field(Amount())
    def get_cost(self, position: Position) -> str:
        return f"{cost_of(position):f}"

    def get_warning(self, position: Position) -> str:
        return warning_of(position)
