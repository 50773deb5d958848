from typing import Any

from rest_framework import serializers

from agents.models import Rule
from agents.risk import rule_text, rules
from agents.strategy import rule_preview


class RuleReport(serializers.Serializer[Rule]):
    """Only the fields that the rule sets, each as the text that would set it."""

    def get_fields(self) -> dict[str, Any]:
        columns = {name: serializers.CharField(required=False) for name in rule_text.COLUMNS}
        return {"id": serializers.CharField(), **columns}

    def to_representation(self, instance: Rule) -> dict[str, str]:
        texts = {name: rule_text.show(name, getattr(instance, name)) for name in rule_text.COLUMNS}
        return {"id": str(instance.pk), **{name: text for name, text in texts.items() if text}}


class EffectiveReport(serializers.Serializer[rules.Effective]):
    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.CharField() for name in ("field", "value", "source")}


class EffectReport(serializers.Serializer[rule_preview.Effect]):
    agent = serializers.CharField()
    opportunity = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class PreviewReport(serializers.Serializer[Any]):
    changes = serializers.ListField(child=serializers.CharField())
    effects = EffectReport(many=True)
