from rest_framework import serializers

from agents.models import Review
from agents.panel.findings import Finding
from agents.reports.fields import Report


class FindingReport(serializers.Serializer[Finding]):
    market = serializers.CharField()
    question = serializers.CharField()
    eliminated = serializers.BooleanField(help_text="False for a market in a tied vote.")
    against = serializers.CharField(help_text="The market whose words its own are quoted against.")
    differences = serializers.ListField(child=serializers.CharField())
    reason = serializers.CharField()


class ReviewReport(Report[Review]):
    feed = serializers.CharField(source="feed.key")
    verdict = serializers.CharField(help_text="Empty until it has finished.")
    relation_ids = serializers.SerializerMethodField()
    findings = FindingReport(many=True)

    class Meta:
        model = Review
        fields = (
            *("id", "feed", "title", "verdict", "ending", "findings", "relation_ids"),
            *("uses_model", "created_at", "finished_at"),
        )

    def get_relation_ids(self, review: Review) -> list[str]:
        return [str(relation.pk) for relation in review.relations.all()]
