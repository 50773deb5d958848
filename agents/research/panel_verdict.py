"""The panel's one verdict on a card, from the reviews of the card's markets."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from agents.models import Review
from agents.panel.findings import Finding, Report, as_it_concerns, combined
from agents.panel.state import Verdict


@dataclass(frozen=True)
class PanelVerdict:
    # Empty while a review is unfinished.
    verdict: str
    # The reviews that gave this verdict.
    reviews: list[Review]
    findings: tuple[Finding, ...] = ()
    fallbacks: tuple[str, ...] = ()

    @property
    def attempts(self) -> int:
        return max(review.attempts for review in self.reviews)


def verdict_on(markets: Container[str], reviews: Iterable[Review]) -> PanelVerdict | None:
    """Return the gravest verdict on these markets, with what was found in them and in no others."""
    reviews = list(reviews)
    if unfinished := [review for review in reviews if not review.verdict]:
        return PanelVerdict("", unfinished)
    if not reviews:
        return None
    reports = {review: as_it_concerns(_report(review), markets) for review in reviews}
    whole = combined(list(reports.values()))
    deciding = [review for review, report in reports.items() if report.verdict is whole.verdict]
    return PanelVerdict(whole.verdict, deciding, whole.findings, whole.fallbacks)


def _report(review: Review) -> Report:
    fallbacks = (review.fallback,) if review.fallback else ()
    return Report(Verdict(review.verdict), tuple(review.findings), fallbacks)
