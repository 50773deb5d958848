import django_filters
from django.db.models import Prefetch, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from agents import reports
from agents.access import permissions
from agents.models import Opportunity, Verdict
from agents.reports.markets import OpportunityReport
from agents.reports.trades import TradeReport
from agents.strategy import manual_trades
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
    """Periods in which prices were out of line, newest first, with what each of your agents made of them."""

    queryset = Opportunity.objects.none()
    serializer_class = OpportunityReport
    filterset_class = OpportunityFilters

    def visible(self) -> QuerySet[Opportunity]:
        agents = permissions.visible_agents(self.actor)
        verdicts = Verdict.objects.filter(agent__in=agents).select_related("agent").order_by("agent")
        rows = Opportunity.objects.filter(feed__in=agents.values("feed")).select_related("feed")
        return rows.prefetch_related(Prefetch("verdicts", verdicts)).order_by("-pk")

    @post(TradeReport, QueueInput, status=201)
    def queue(self, request: Request, pk: str) -> Response:
        """Price it afresh, and queue it."""
        body = self.read(QueueInput)
        agent = permissions.get_agent(self.actor, body.get("agent"))
        trade = manual_trades.open_opportunity(self.actor, agent, int(pk), body.get("budget"))
        return Response(reports.trade(trade), 201)
