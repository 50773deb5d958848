"""The Relations page: groups of related markets, with untrusted and mispriced ones first."""

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents.errors import NotFound
from agents.marketdata import catalogue, search, trust
from agents.models import StoredFeed, StoredMarket, SuspendedReader
from dashboard import clusters
from dashboard.actions import action
from dashboard.clusters import Cluster
from dashboard.filters import Filters, choice
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.rule_wording import BASES
from dashboard.view_state import ViewState

PAGE_SIZE = 25


class GroupFilters(Filters):
    show = choice(
        _("Show"), _("All groups"), broken=_("Out of line"), untrusted=_("With untrusted relations")
    )
    basis = choice(_("Basis"), _("Any basis"), **{basis.value: name for basis, name in BASES.items()})


def _matching(feed: StoredFeed, filters: Filters, out_of_line: set[str]) -> list[Cluster]:
    found = clusters.of(feed)
    if filters.text:
        # Ids first, which the search's index has. Asking it for another column would read every wide row.
        ids = search.matching(feed.markets.all(), filters.text).values("pk")
        named = set(StoredMarket.objects.filter(pk__in=ids).values_list("venue_id", flat=True))
        found = [cluster for cluster in found if not named.isdisjoint(cluster.markets)]
    if basis := filters.value("basis"):
        found = [cluster for cluster in found if basis in cluster.bases]
    if filters.value("show") == "broken":
        found = [cluster for cluster in found if not out_of_line.isdisjoint(cluster.markets)]
    elif filters.value("show") == "untrusted":
        found = [cluster for cluster in found if cluster.untrusted]
    return sorted(found, key=lambda cluster: (not cluster.untrusted, out_of_line.isdisjoint(cluster.markets)))


def groups(view: ViewState) -> Context:
    feed, filters = view.agent.feed, GroupFilters(view.query)
    out_of_line = {
        key for keys in feed.opportunities.current().values_list("market_ids", flat=True) for key in keys
    }
    page = Paginator(_matching(feed, filters, out_of_line), PAGE_SIZE).get_page(view.query.get("page"))
    firsts = catalogue.markets(feed, (cluster.markets[0] for cluster in page))
    return {
        "page": page,
        "filtered": filters.has_changed(),
        "filters": filters,
        "scores": feed.reader_scores.order_by("reader"),
        "rows": [
            {
                "group": cluster,
                "market": firsts[cluster.markets[0]],
                "bases": [name for basis, name in BASES.items() if basis in cluster.bases],
                "out_of_line": not out_of_line.isdisjoint(cluster.markets),
            }
            for cluster in page
        ],
    }


def readers(view: ViewState) -> Context:
    return {"readers": view.agent.feed.suspended_readers.all()}


@action
def reinstate(request: HttpRequest, user: User, reader_id: int) -> str:
    reader = SuspendedReader.objects.filter(pk=reader_id).first()
    if reader is None:
        raise NotFound(gettext("That reader is no longer suspended."))
    trust.reinstate(user, reader)
    return gettext("Its relations may be traded on again.")


page = Page(
    "relations/page.html",
    (Region("readers", "relations/readers.html", readers, ("relation",)),),
    # Not a region: after a crawl it reads every relation, and all sockets would wait for that.
    context=groups,
)

urlpatterns = [
    path("relations/", page, name="relations"),
    path("relations/readers/<int:reader_id>/reinstate/", reinstate, name="reinstate"),
]
