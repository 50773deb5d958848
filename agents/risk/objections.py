"""What an elimination does: the market's relations are suspended until a person decides."""

from django.db import transaction

from agents.marketdata import catalogue, trust
from agents.messages.reviews import ReviewEvent
from agents.models import Objection, Review, StoredMarket, StoredRelation
from agents.panel.findings import Finding, allowed_for
from agents.panel.wording import Wording
from agents.platform import clock
from agents.relations.relation import Basis


def uphold(review: Review) -> None:
    """Suspend the relations of eliminated markets, except those that a person has confirmed since."""
    out = [finding for finding in review.findings if finding.eliminated]
    if not out or review.drill_id:
        return
    rows = catalogue.rows(review.feed, (finding.market for finding in out))
    reviewed = {review.setup["markets"][seat]: secret for seat, secret in review.setup["secrets"].items()}
    for finding in out:
        # Rules that were rewritten meanwhile get a review of their own.
        if Wording.of(rows[finding.market].market).rules == Wording(*reviewed[finding.market]).rules:
            _suspend(review, rows[finding.market], finding)


@transaction.atomic
def _suspend(review: Review, market: StoredMarket, finding: Finding) -> None:
    # Neg-risk is spared: a contract enforces it, whatever the rules say.
    relations = list(market.relations.filter(current=True).exclude(basis=Basis.VENUE))
    readers = {row.reader for row in relations}
    excused = {reader for reader in readers if allowed_for(finding, market.market, reader)}
    due = [row.pk for row in relations if row.reader not in excused and _is_in_force(row, market)]
    reason = ReviewEvent.ELIMINATED(review=review, question=market.question, reason=finding.reason)
    trust.suspend(review.feed, review.feed.relations.filter(pk__in=due), reason)


def _is_in_force(row: StoredRelation, market: StoredMarket) -> bool:
    objection, is_new = Objection.objects.get_or_create(
        relation=row, market=market, text_hash=market.text_hash, defaults={"created_at": clock.now()}
    )
    return is_new or row.confirmed_at is None or row.confirmed_at < objection.created_at
