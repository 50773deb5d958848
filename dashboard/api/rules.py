from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import permissions
from agents.models import Rule
from agents.reports.rules import EffectiveReport, PreviewReport, RuleReport
from agents.risk import rule_text, rules
from agents.risk.rulebook import FIELDS
from agents.spreadsheets.numbers import CellError
from agents.strategy import rule_preview
from dashboard.api.base import Rows, post
from dashboard.api.inputs import AgentFilters, AgentName, Input


class RuleFilters(AgentFilters):
    scope = django_filters.ChoiceFilter(choices=Rule.Scope.choices)
    target = django_filters.CharFilter()


class RuleValue(serializers.CharField):
    """A rule's value as a person types it, such as "5%" or "$1,000". Null makes the field inherit."""

    def run_validation(self, data: Any = serializers.empty) -> Any:
        text = super().run_validation(str(data) if isinstance(data, bool) else data)
        try:
            return rule_text.parse(str(self.field_name), text or "")
        except CellError as error:
            raise serializers.ValidationError(str(error)) from None


class RuleValuesInput(Input):
    def get_fields(self) -> dict[str, Any]:
        options: dict[str, Any] = {
            "required": False,
            "allow_null": True,
            "allow_blank": True,
            "max_length": 1000,
        }
        values = {
            name: RuleValue(help_text=getattr(Rule, name).field.help_text, **options)
            for name in (*FIELDS, "note")
        }
        return {**super().get_fields(), **values}


class RuleInput(RuleValuesInput):
    scope = serializers.ChoiceField(Rule.Scope.choices, default=Rule.Scope.GLOBAL.value)
    target = serializers.CharField(default="", max_length=300)
    feed = serializers.CharField(default="", help_text="Needed only while the desk has several.")
    agent = serializers.CharField(default="", help_text="A name or an id. Leave it out for all agents.")


class MarketQuery(Input):
    agent = AgentName()
    market = serializers.CharField(required=False, help_text="An id, a slug or an address.")


class Rules(Rows[Rule]):
    """Thresholds and limits. Each rule shows only the fields that it sets."""

    queryset = Rule.objects.none()
    serializer_class = RuleReport
    filterset_class = RuleFilters

    def visible(self) -> QuerySet[Rule]:
        return rules.visible(self.actor)

    @extend_schema(request=RuleInput, responses={200: RuleReport, 201: RuleReport})
    def create(self, request: Request) -> Response:
        """Set fields of the rule for a scope, which is added if there is none."""
        rule = self._changed()
        status = 200 if rule.pk else 201
        return Response(RuleReport(rules.save(self.actor, rule)).data, status)

    @extend_schema(request=RuleValuesInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Set some of its fields, and clear those that are null."""
        values = self.read(RuleValuesInput)
        return Response(RuleReport(rules.set_values(self.actor, self.get_object(), values)).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete it. The global rule for all agents stays."""
        rules.delete(self.actor, self.get_object())
        return Response(status=204)

    @post(PreviewReport, RuleInput, detail=False)
    def preview(self, request: Request) -> Response:
        """What setting these fields would do to opportunities and positions. It changes nothing."""
        rules.validate(rule := self._changed())
        effects = rule_preview.effects(self.actor, [rule])
        return Response(PreviewReport({"changes": rules.changes(rule), "effects": effects}).data)

    @extend_schema(parameters=[MarketQuery], responses=EffectiveReport(many=True))
    @action(["GET"], detail=False, pagination_class=None, filter_backends=[])
    def effective(self, request: Request) -> Response:
        """The values in force for one market, and the rule that each comes from."""
        query = MarketQuery(data=request.query_params.dict())
        query.is_valid(raise_exception=True)
        agent = permissions.get_agent(self.actor, query.validated_data.get("agent"))
        values = rules.effective(self.actor, agent, query.validated_data.get("market"))
        return Response([EffectiveReport(value).data for value in values])

    def _changed(self) -> Rule:
        values = self.read(RuleInput)
        rule = rules.locate(self.actor, *(values.pop(name) for name in rule_text.ADDRESS))
        for name, value in values.items():
            setattr(rule, name, value)
        return rule
