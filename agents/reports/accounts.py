from typing import Any

from rest_framework import serializers

from agents.models import Agent, Fill
from agents.portfolio.statements import Statement
from agents.reports.fields import Amount, Report

_LINES = (
    *("opening", "deposits", "withdrawals", "gains", "losses", "rewards", "adjustments", "closing"),
    *("profit", "fees_paid"),
)


class BookedFillReport(Report[Fill]):
    agent = serializers.CharField(source="order.trade.agent")
    trade_id = serializers.CharField(source="order.trade_id")
    order_hash = serializers.CharField(source="order.hash")
    market = serializers.CharField(source="order.market.venue_id")
    question = serializers.CharField(source="order.market.question")
    side = serializers.CharField(source="order.side")
    is_buy = serializers.BooleanField(source="order.is_buy")
    price = Amount(allow_null=True, help_text="Of one share, before the fee.")
    cash = Amount(source="booked_cash", help_text="Its effect on the account, after the fee. 0 if it failed.")

    class Meta:
        model = Fill
        fields = (
            *("id", "agent", "trade_id", "order_hash", "market", "question", "side", "is_buy", "shares"),
            *("price", "amount", "fee", "cash", "status", "transaction", "matched_at", "settled_at"),
        )


class StatementReport(serializers.Serializer[tuple[Agent, Statement]]):
    """Each line has the sign of its effect on the balance. `profit` is gains, losses and rewards."""

    def get_fields(self) -> dict[str, Any]:
        names = {name: serializers.CharField() for name in ("agent", "funds", "month")}
        return names | {name: Amount() for name in _LINES}

    def to_representation(self, instance: Any) -> dict[str, Any]:
        agent, statement = instance
        whose = {"agent": agent.name, "funds": agent.funds, "month": f"{statement.month:%Y-%m}"}
        return super().to_representation(whose | {name: getattr(statement, name) for name in _LINES})  # type: ignore[arg-type]


class ExportReport(serializers.Serializer[Any]):
    name = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
