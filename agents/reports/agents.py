from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.models import Agent, AgentEvent
from agents.portfolio import metrics
from agents.reports.fields import Amount, Report
from agents.risk import halts


class MetricsReport(serializers.Serializer[metrics.Metrics]):
    cycles = serializers.IntegerField()
    last_poll_at = serializers.DateTimeField(allow_null=True)
    free_cash = Amount()
    reserved_cash = Amount()
    invested = Amount()
    realised_profit = Amount()
    rewards = Amount(help_text="The part of the realised profit that the venue paid as rewards.")
    unrealised_profit = Amount()
    total_profit = Amount()
    portfolio_value = Amount()
    open_positions = serializers.IntegerField()
    opportunities_found = serializers.IntegerField()
    opportunities_executed = serializers.IntegerField()
    trades_done = serializers.IntegerField()
    trades_failed = serializers.IntegerField()


class AgentReport(Report[Agent]):
    feed = serializers.CharField(source="feed.key")
    halted = serializers.SerializerMethodField(help_text="Why it may not trade. Empty while it may.")
    interval_seconds = serializers.SerializerMethodField()
    metrics = serializers.SerializerMethodField()

    class Meta:
        model = Agent
        fields = (
            *("id", "name", "feed", "funds", "mode", "capital", "lifecycle", "lifecycle_reason", "halted"),
            *("interval_seconds", "continuous", "max_iterations", "sync_positions", "auto_redeem"),
            *("converts", "next_cycle_at", "metrics"),
        )

    def get_halted(self, agent: Agent) -> str:
        return halts.why_halted(agent) or agent.wallet_problem

    def get_interval_seconds(self, agent: Agent) -> float:
        return agent.interval.total_seconds()

    @extend_schema_field(MetricsReport)
    def get_metrics(self, agent: Agent) -> Any:
        return MetricsReport(metrics.of(agent)).data


class EventReport(Report[AgentEvent]):
    agent = serializers.CharField(allow_null=True, help_text="Null for the whole desk.")
    trade_id = serializers.CharField(allow_null=True)
    actor = serializers.CharField(allow_null=True)

    class Meta:
        model = AgentEvent
        fields = ("id", "agent", "kind", "level", "message", "trade_id", "actor", "created_at")
