import django_filters
from django.db.models import Prefetch, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from agents.desk import access, reports
from agents.desk.reports.markets import OpportunityReport
from agents.desk.reports.trades import TradeReport
from agents.desk.trading import requests
from agents.models import Opportunity, Verdict
from dashboard.api.base import Rows, post
from dashboard.api.inputs import AgentName, Dollars, FeedFilters, Input, MomentFilter, Switch


class OpportunityFilters(FeedFilters):
    open = Switch("closed_at", "isnull")
    search = django_filters.CharFilter("title", "icontains", max_length=200)
    since = MomentFilter("first_seen_at", "gte")


class QueueInput(Input):
    agent = AgentName()
    budget = Dollars(required=False)


class Opportunities(Rows[Opportunity]):
    """Spells in which prices were out of line, newest first, with what each of your agents made of them."""

    queryset = Opportunity.objects.none()
    serializer_class = OpportunityReport
    filterset_class = OpportunityFilters

    def visible(self) -> QuerySet[Opportunity]:
        agents = access.visible_agents(self.actor)
        verdicts = Verdict.objects.filter(agent__in=agents).select_related("agent").order_by("agent")
        rows = Opportunity.objects.filter(feed__in=agents.values("feed")).select_related("feed")
        return rows.prefetch_related(Prefetch("verdicts", verdicts)).order_by("-pk")

    @post(TradeReport, QueueInput, status=201)
    def queue(self, request: Request, pk: str) -> Response:
        """Price it afresh, and queue it."""
        body = self.read(QueueInput)
        agent = access.get_agent(self.actor, body.get("agent"))
        trade = requests.open_opportunity(self.actor, agent, int(pk), body.get("budget"))
        return Response(reports.trade(trade), 201)
