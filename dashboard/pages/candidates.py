"""Markets that read alike, for a person to relate or dismiss."""

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext as _

from agents import extras
from agents.guard.embeddings import MODEL
from agents.marketdata import earlier_decisions
from agents.markets.market import Outcome
from agents.models import Candidate, CandidateSearch
from agents.research.investigator import candidates, runs
from dashboard import suggestions
from dashboard.actions import action, go_to
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PAGE_SIZE = 25
MOST_BESIDE_RUNS = 8
_KINDS = ("candidate", "relation")


def _listing(view: ViewState, size: int, number: str | None) -> Context:
    feed = view.agent.feed
    search = CandidateSearch.objects.filter(feed=feed).first()
    dismissed = view.query.get("show") == "dismissed"
    pairs = Candidate.objects.dismissed(feed) if dismissed else Candidate.objects.undecided(feed)
    return {
        "page": Paginator(pairs.with_distrust(), size).get_page(number),
        "dismissed": dismissed,
        "search": search,
        "by_meaning": search and search.embedding == MODEL,
        "has_models": extras.has_models(),
    }


def best(view: ViewState) -> Context:
    return _listing(view, MOST_BESIDE_RUNS, None) | {"brief": True}


def every(view: ViewState) -> Context:
    return _listing(view, PAGE_SIZE, view.query.get("page"))


def _agent_on_its_feed(view: ViewState) -> int:
    feed_id = candidates.get(view.user, view.arguments["candidate_id"]).first.feed_id
    there = [agent.pk for agent in view.agents if agent.feed_id == feed_id]
    return view.agent_id if view.agent_id is not None and view.agent_id in there else there[-1]


def one(view: ViewState) -> Context:
    candidate = candidates.get(view.user, view.arguments["candidate_id"])
    markets = {row.venue_id: row.market for row in candidate.markets}
    return {
        "candidate": candidate,
        "earlier": earlier_decisions.between(candidate.first.feed, markets),
        "card": suggestions.comparison([Outcome(key) for key in markets], markets),
        "run": candidate.investigations.filter(agent=view.agent).order_by("pk").last(),
        "has_model": runs.endpoint() is not None,
    }


@action
def dismiss(request: HttpRequest, user: User, candidate_id: int) -> HttpResponse:
    candidates.dismiss(user, candidates.get(user, candidate_id))
    return go_to(request, reverse("candidates"), _("Dismissed."))


BEST = Region("candidates", "investigator/candidates.html", best, _KINDS)
list_page = Page(
    "investigator/candidates_page.html",
    (Region("candidates", "investigator/candidates.html", every, _KINDS),),
    section="investigator",
)
pair_page = Page(
    "investigator/candidate_page.html", context=one, section="investigator", agent_of=_agent_on_its_feed
)

urlpatterns = [
    path("candidates/", list_page, name="candidates"),
    path("candidates/<int:candidate_id>/", pair_page, name="candidate"),
    path("candidates/<int:candidate_id>/dismiss/", dismiss, name="dismiss-candidate"),
]
