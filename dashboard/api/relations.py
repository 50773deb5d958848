import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import permissions
from agents.errors import Refused
from agents.marketdata import confirmation, trust
from agents.models import StoredRelation
from agents.models.relations import TRUSTED, VERIFIED
from agents.relations.files import parse_outcome
from agents.relations.relation import Basis, Kind, Relation
from agents.reports.markets import RelationReport
from dashboard.api.base import Rows, post
from dashboard.api.inputs import AgentName, FeedFilters, Input, Switch

KINDS = StoredRelation._meta.get_field("kind").choices


class RelationFilters(FeedFilters):
    kind = django_filters.ChoiceFilter(choices=KINDS)
    basis = django_filters.ChoiceFilter(choices=[(basis.value, basis.value) for basis in Basis])
    market = django_filters.CharFilter("markets__venue_id")
    current = Switch()
    trusted = Switch(method="by_trust")
    verified = Switch(method="by_trust")

    def by_trust(self, rows: QuerySet[StoredRelation], field: str, wanted: bool) -> QuerySet[StoredRelation]:
        condition = TRUSTED if field == "trusted" else VERIFIED
        return rows.filter(condition if wanted else ~condition)


class RelationInput(Input):
    agent = AgentName()
    kind = serializers.ChoiceField(list(KINDS or ()))
    outcomes = serializers.ListField(
        child=serializers.CharField(max_length=110),
        min_length=2,
        max_length=200,
        help_text='As "511525:yes".',
    )
    reason = serializers.CharField(max_length=1000, help_text="Why it holds, so that others can check it.")


class Relations(Rows[StoredRelation]):
    """Relations between the markets of your agents' feeds."""

    queryset = StoredRelation.objects.none()
    serializer_class = RelationReport
    filterset_class = RelationFilters

    def visible(self) -> QuerySet[StoredRelation]:
        rows = StoredRelation.objects.filter(feed__in=permissions.visible_agents(self.actor).values("feed"))
        return rows.select_related("feed", "confirmed_by", "distrusted_by").order_by("-pk")

    @extend_schema(request=RelationInput, responses={201: RelationReport})
    def create(self, request: Request) -> Response:
        """Add a relation to an agent's feed, on your word. Every agent on that feed may trade on it."""
        body = self.read(RelationInput)
        feed = permissions.get_agent(self.actor, body.get("agent")).feed
        outcomes = tuple(parse_outcome(text) for text in body["outcomes"])
        relation = Relation(Kind(body["kind"]), outcomes, reason=body["reason"])
        permissions.require(self.actor, permissions.Role.APPROVER, "add a relation")
        if feed.relations.filter(key=relation.key).exists():
            raise Refused("This relation is already stored. Confirm it instead.")
        row = confirmation.confirm(self.actor, feed, relation)
        return Response(RelationReport(row).data, 201)

    @post(RelationReport)
    def confirm(self, request: Request, pk: str) -> Response:
        """Trust and verify it, and verify those worded like it, unless results or relations contradict it."""
        self.read()
        row = self.get_object()
        return Response(RelationReport(confirmation.confirm(self.actor, row.feed, row.relation)).data)

    @post(RelationReport)
    def distrust(self, request: Request, pk: str) -> Response:
        """Keep every agent from trading on it."""
        self.read()
        trust.distrust(self.actor, row := self.get_object())
        return Response(RelationReport(row).data)
