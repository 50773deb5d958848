"""Has the panel review the busiest markets' relations before any window opens in them."""

from django.db.models import Exists, OuterRef

from agents.models import Agent, Review, StoredFeed, StoredRelation
from agents.relations.relation import Basis
from agents.risk import reviews

# Of each feed's markets. A review takes tens of kilobytes, and most markets never trade.
BUSIEST = 20_000
# Relations at each turn, and the unfinished reviews above which a turn is skipped.
AT_A_TIME = 40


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
    busiest = feed.markets.filter(listed=True, volume__gt=0).order_by("-volume").values("pk")[:BUSIEST]
    wanted = feed.relations.verified().filter(current=True).exclude(basis=Basis.VENUE)
    wanted = wanted.exclude(reviewed_with=reviews.fingerprint()).filter(markets__in=busiest)
    return list(dict.fromkeys(wanted.order_by("-markets__volume")[:AT_A_TIME]))
