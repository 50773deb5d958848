from collections.abc import Collection
from typing import Any

from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents.arbitrage.edge import Edge
from agents.markets.book import Book, Level
from agents.models import Agent, Opportunity, StoredMarket, StoredRelation, Trade, Verdict
from agents.relations.relation import Unread
from agents.reports.fields import Amount, Report
from agents.reports.trades import BasketReport, EdgeReport


class MarketReport(Report[StoredMarket]):
    id = serializers.CharField(source="venue_id")
    feed = serializers.CharField(source="feed.key")
    event_title = serializers.CharField(source="market.event.title")
    tags = serializers.ListField(source="market.event.tags", child=serializers.CharField())
    outcomes = serializers.ListField(
        source="market.labels", child=serializers.CharField(), help_text="The names of YES and NO."
    )
    tokens = serializers.ListField(source="market.tokens", child=serializers.CharField())
    condition_id = serializers.CharField(source="market.condition_id")
    neg_risk_group = serializers.CharField(source="market.neg_risk_group")
    rules = serializers.CharField(source="market.rules")
    tradable = serializers.BooleanField(source="market.tradable")
    resolution = serializers.CharField(source="market.resolution")
    payouts = serializers.ListField(source="market.payouts", child=Amount(), allow_null=True)
    tick = Amount(source="market.tick")
    minimum_shares = Amount(source="market.minimum_shares")
    fee_rate = Amount(source="market.fees.rate")
    fee_exponent = Amount(source="market.fees.exponent")
    liquidity = Amount(source="market.liquidity")
    volume = Amount(source="market.volume")
    ends_at = serializers.DateTimeField(source="market.ends_at", allow_null=True)

    class Meta:
        model = StoredMarket
        fields = (
            *("id", "feed", "question", "slug", "event_id", "event_title", "event_slug", "tags", "outcomes"),
            *("tokens", "condition_id", "neg_risk_group", "rules", "listed", "tradable", "resolution"),
            *("payouts", "tick", "minimum_shares", "fee_rate", "fee_exponent", "liquidity", "volume"),
            *("ends_at", "updated_at"),
        )


class LevelReport(serializers.Serializer[Level]):
    price = Amount()
    size = Amount()


class BookReport(serializers.Serializer[Any]):
    """A market's book in YES prices, best level first."""

    market = serializers.CharField()
    feed = serializers.CharField()
    bids = LevelReport(many=True)
    asks = LevelReport(many=True)
    at = serializers.DateTimeField(allow_null=True, help_text="Null for a market that has no book.")

    def to_representation(self, instance: tuple[StoredMarket, Book | None]) -> dict[str, Any]:
        row, book = instance
        bids, asks, at = (book.bids, book.asks, book.at) if book else ((), (), None)
        return super().to_representation(
            {"market": row.venue_id, "feed": row.feed.key, "bids": bids, "asks": asks, "at": at}
        )


def opportunities_of(agents: Collection[Agent]) -> QuerySet[Opportunity]:
    """The opportunities on the agents' feeds, with the verdicts and trades of these agents alone."""
    verdicts = Verdict.objects.filter(agent__in=agents).select_related("agent").order_by("agent")
    trades = Trade.objects.filter(agent__in=agents).defer("plan", "rule_values", "checks").order_by("-pk")
    rows = Opportunity.objects.filter(feed__in={agent.feed_id for agent in agents}).select_related("feed")
    return rows.prefetch_related(Prefetch("verdicts", verdicts), Prefetch("trades", trades))


def edge_to_show(verdict: Verdict | None, trade: Trade | None) -> Edge | None:
    """An opportunity's net edge for an agent: its unfinished trade's, or else as it was last judged."""
    judged = verdict.edge if verdict and (trade is None or trade.is_finished) else None
    return judged or (trade.edge if trade else None)


def _latest_verdict(opportunity: Opportunity) -> Verdict | None:
    return max(opportunity.verdicts.all(), key=lambda verdict: verdict.updated_at, default=None)


class VerdictReport(Report[Verdict]):
    agent = serializers.CharField()
    edge = EdgeReport(allow_null=True)

    class Meta:
        model = Verdict
        fields = ("id", "agent", "proposed", "reason", "edge", "updated_at")


class OpportunityReport(Report[Opportunity]):
    feed = serializers.CharField(source="feed.key")
    market_ids = serializers.ListField(child=serializers.CharField())
    basket = BasketReport(help_text="The best one when last seen, before any rule or limit.")
    verdicts = VerdictReport(many=True)
    worst_case_profit = Amount(source="profit")
    net_edge = serializers.SerializerMethodField(help_text="Of the basket that an agent sized, if one did.")
    reason = serializers.SerializerMethodField(help_text="The latest verdict. Empty before any.")

    class Meta:
        model = Opportunity
        fields = (
            *("id", "feed", "title", "market_ids", "profit", "basket", "verdicts"),
            *("worst_case_profit", "net_edge", "reason", "first_seen_at", "last_seen_at", "closed_at"),
        )

    @extend_schema_field(Amount(allow_null=True))
    def get_net_edge(self, opportunity: Opportunity) -> str | None:
        verdict = _latest_verdict(opportunity)
        trades = (
            each for each in opportunity.trades.all() if not verdict or each.agent_id == verdict.agent_id
        )
        edge = edge_to_show(verdict, next(trades, None))
        return f"{edge.net:f}" if edge else None

    def get_reason(self, opportunity: Opportunity) -> str:
        verdict = _latest_verdict(opportunity)
        return verdict.reason if verdict else ""


class UnreadReport(serializers.Serializer[Unread]):
    market = serializers.CharField()
    text = serializers.CharField()


class RelationReport(Report[StoredRelation]):
    feed = serializers.CharField(source="feed.key")
    outcomes = serializers.ListField(child=serializers.CharField())
    trusted = serializers.BooleanField()
    verified = serializers.BooleanField(help_text="Whether it may be traded with no person.")
    unread = UnreadReport(many=True, help_text="The passages that its reader did not understand.")
    confirmed_by = serializers.CharField(allow_null=True)
    distrusted_by = serializers.CharField(allow_null=True)

    class Meta:
        model = StoredRelation
        fields = (
            *("id", "feed", "kind", "outcomes", "basis", "trusted", "reason", "reader", "current"),
            *("suspension", "confirmed_by", "confirmed_at", "distrusted_by", "distrusted_at"),
            *("verified", "unread", "template"),
        )
