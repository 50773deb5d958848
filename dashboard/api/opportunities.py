import django_filters
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from agents import reports
from agents.access import permissions
from agents.marketdata.search import has_words
from agents.models import Opportunity
from agents.reports.markets import OpportunityReport, opportunities_of
from agents.reports.trades import TradeReport
from agents.strategy import manual_trades
from dashboard.api.base import Rows, post
from dashboard.api.inputs import AgentName, Dollars, FeedFilters, Input, MomentFilter, Switch


class OpportunityFilters(FeedFilters):
    open = Switch("closed_at", "isnull")
    search = django_filters.CharFilter(method="by_title", max_length=200)
    since = MomentFilter("first_seen_at", "gte")

    def by_title(self, rows: QuerySet[Opportunity], field: str, text: str) -> QuerySet[Opportunity]:
        return rows.filter(has_words("title__folded", text))


class QueueInput(Input):
    agent = AgentName()
    budget = Dollars(required=False)


class Opportunities(Rows[Opportunity]):
    """Periods in which prices were out of line, newest first, with what each of your agents made of them."""

    queryset = Opportunity.objects.none()
    serializer_class = OpportunityReport
    filterset_class = OpportunityFilters

    def visible(self) -> QuerySet[Opportunity]:
        agents = permissions.named_or_all(self.actor, self.request.query_params.get("agent") or None)
        return opportunities_of(agents).order_by("-pk")

    @post(TradeReport, QueueInput, status=201)
    def queue(self, request: Request, pk: str) -> Response:
        """Price it afresh, and queue it."""
        body = self.read(QueueInput)
        agent = permissions.get_agent(self.actor, body.get("agent"))
        trade = manual_trades.open_opportunity(self.actor, agent, int(pk), body.get("budget"))
        return Response(reports.trade(trade), 201)
