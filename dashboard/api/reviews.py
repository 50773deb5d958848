import django_filters
from django.db.models import Prefetch, QuerySet

from agents.access import permissions
from agents.models import Review, StoredRelation
from agents.panel.state import Verdict
from agents.reports.reviews import ReviewReport
from agents.risk.reviews import BULKY
from dashboard.api.base import Rows
from dashboard.api.inputs import FeedFilters, IdFilter, MomentFilter


class ReviewFilters(FeedFilters):
    verdict = django_filters.ChoiceFilter(choices=[(each.value, each.value) for each in Verdict])
    relation = IdFilter("relations")
    trade = IdFilter(method="of_trade")
    since = MomentFilter("created_at", "gte")

    def of_trade(self, rows: QuerySet[Review], field: str, trade_id: int) -> QuerySet[Review]:
        return rows.filter(trades=permissions.get_trade(self.request.user, trade_id))


class Reviews(Rows[Review]):
    """The review panel's verdicts on your agents' feeds, newest first. The list leaves out drills."""

    queryset = Review.objects.none()
    serializer_class = ReviewReport
    filterset_class = ReviewFilters

    def visible(self) -> QuerySet[Review]:
        rows = Review.objects.filter(feed__in=permissions.visible_agents(self.actor).values("feed"))
        if self.action == "list":
            rows = rows.filter(drill=None)
        relations = Prefetch("relations", StoredRelation.objects.only("pk").order_by("pk"))
        return rows.select_related("feed").prefetch_related(relations).defer(*BULKY).order_by("-pk")
