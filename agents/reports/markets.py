from rest_framework import serializers

from agents.models import Opportunity, StoredRelation, Verdict
from agents.relations.relation import Unread
from agents.reports.fields import Report
from agents.reports.trades import BasketReport, EdgeReport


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

    class Meta:
        model = Opportunity
        fields = (
            *("id", "feed", "title", "market_ids", "profit", "basket", "verdicts"),
            *("first_seen_at", "last_seen_at", "closed_at"),
        )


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
