"""Has the panel review the busiest markets' relations before any window opens in them."""

from django.db.models import Exists, OuterRef

from agents.marketdata import catalogue, relations
from agents.models import Agent, Review, StoredFeed, StoredRelation
from agents.relations.relation import Basis
from agents.risk import reviews

# Of each feed's markets. A review takes tens of kilobytes, and most markets never trade.
BUSIEST = 20_000
# Relations at each turn, and the unfinished reviews above which a turn is skipped.
AT_A_TIME = 60


def request_some() -> None:
    """Request the next few, on each feed that has an agent in AUTO. A model is never paid for in advance."""
    if reviews.panel_settings().uses_model or Review.objects.filter(finished_at=None).count() >= AT_A_TIME:
        return
    in_auto = Agent.objects.scheduled().filter(mode=Agent.Mode.AUTO)
    for feed in StoredFeed.objects.filter(pk__in=in_auto.values("feed")):
        reviews.request(feed, [row.relation for row in _unreviewed(feed)], in_advance=True)


def forget_unused() -> int:
    """Delete those that no trade came to need, and whose relations have ended."""
    lives = Exists(StoredRelation.objects.filter(reviews=OuterRef("pk"), current=True))
    unused = Review.objects.filter(~lives, in_advance=True, trades=None, verdict__in=reviews.NO_OBJECTION)
    return unused.only("pk").delete()[1].get(Review._meta.label, 0)


def _unreviewed(feed: StoredFeed) -> list[StoredRelation]:
    busiest = catalogue.busiest(feed, BUSIEST).filter(volume__gt=0)
    members = relations.Member.objects.filter(storedmarket__in=busiest)
    # As a subquery it is asked of each member. In a join, SQLite would walk every relation for every market.
    wanted = StoredRelation.objects.verified().filter(pk=OuterRef("storedrelation"), current=True)
    wanted = wanted.exclude(basis=Basis.VENUE).exclude(reviewed_with=reviews.fingerprint())
    ranked = members.filter(Exists(wanted)).order_by("-storedmarket__volume")
    return list(
        StoredRelation.objects.filter(
            pk__in=list(ranked.values_list("storedrelation", flat=True)[:AT_A_TIME])
        )
    )
