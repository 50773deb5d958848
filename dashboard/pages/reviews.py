"""The panel's reviews, and one review as it goes: seats, speeches, suspicions and votes."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.urls import path

from agents.errors import NotFound
from agents.models import Review
from agents.panel.state import Suspicion, Verdict
from agents.panel.wording import Wording
from agents.risk import reviews
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PER_PAGE = 25


@dataclass(frozen=True)
class Seat:
    name: str
    market: str
    wording: Wording
    out_in_round: int | None
    is_tied: bool
    is_spy: bool
    odd: float | None
    suspicions: list[tuple[str, Suspicion]]


def listing(view: ViewState) -> Context:
    rows = view.agent.feed.reviews.filter(drill=None).defer(*reviews.BULKY).order_by("-pk")
    if (verdict := view.query.get("verdict")) in list(Verdict):
        rows = rows.filter(verdict=verdict)
    return {"page": Paginator(rows, PER_PAGE).get_page(view.query.get("page"))}


def proceedings(view: ViewState) -> Context:
    review = _review(view)
    state = review.transcript
    # The database may have sorted the set-up's keys, so the transcript has the order of speaking.
    names = state.get("seats") or list(review.setup["secrets"])
    return {
        "review": review,
        "state": state,
        "only": review.setup["only"],
        "seats": [_seat(review, name) for name in names],
        "rounds": [_round(state, number) for number in range(state.get("round", 0), 0, -1)],
        "suspended": [row for row in review.relations.all() if row.suspension],
    }


def _review(view: ViewState) -> Review:
    feeds = {agent.feed_id for agent in view.agents}
    if review := Review.objects.filter(pk=view.arguments["review_id"], feed__in=feeds).first():
        return review
    raise NotFound(f"There is no review {view.arguments['review_id']}.")


def _seat(review: Review, name: str) -> Seat:
    state, setup = review.transcript, review.setup
    mindset = state.get("mindsets", {}).get(name, {})
    doubts = mindset.get("suspicions", {}).items()
    return Seat(
        name=name,
        market=setup["markets"].get(name, ""),
        wording=Wording(*setup["secrets"][name]),
        out_in_round=next(
            (each["round"] for each in state.get("eliminations", ()) if each["seat"] == name), None
        ),
        is_tied=name in state.get("tied", ()),
        is_spy=name in setup["spies"],
        odd=mindset["odd"] if doubts else None,
        suspicions=sorted(doubts, key=lambda doubt: -doubt[1]["confidence"]),
    )


def _round(state: dict[str, Any], number: int) -> Context:
    def of_round(name: str) -> list[dict[str, Any]]:
        return [each for each in state[name] if each["round"] == number]

    votes = of_round("counted")
    return {
        "number": number,
        "speeches": of_round("speeches"),
        "votes": [vote for vote in votes if vote["target"]],
        "abstained": [vote["seat"] for vote in votes if not vote["target"]],
        "eliminations": of_round("eliminations"),
    }


all_reviews = Page("reviews/page.html", (Region("reviews", "reviews/list.html", listing, ("review",)),))
one_review = Page(
    "reviews/review.html",
    (Region("proceedings", "reviews/proceedings.html", proceedings, ("review", "relation")),),
    section="reviews",
)

urlpatterns = [
    path("reviews/", all_reviews, name="reviews"),
    path("reviews/<int:review_id>/", one_review, name="review"),
]
