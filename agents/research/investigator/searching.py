"""The search for candidates among newly stored markets. It runs beside the watcher, never in it."""

from contextlib import suppress

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q

from agents.guard import GuardError, embeddings
from agents.guard.steps import quantised
from agents.marketdata import catalogue, relations
from agents.models import Agent, Candidate, CandidateSearch, MarketVector, StoredFeed, StoredMarket
from agents.platform import clock, events, leases
from agents.platform.leases import Lease, LeaseLost
from agents.relations.groups import groups_of
from agents.research.investigator import similarity

# Only this many of a feed's markets are searched, as each round compares its markets with all the others.
BUSIEST = 30_000
# Markets to a round, so that a first catalogue is taken in over several, and a restart loses little.
ROUND = 2_000
# The search without a model. Its name is stored, so a new name starts it again.
BY_WORDS = "word overlap, by subject"
LEAST_SIMILARITY = {embeddings.MODEL: 0.75, BY_WORDS: 0.6}
MOST_CANDIDATES = 300


def search_all() -> None:
    for feed in StoredFeed.objects.filter(agents__lifecycle=Agent.Lifecycle.RUNNING).distinct():
        state, _ = CandidateSearch.objects.get_or_create(feed=feed)
        if lease := leases.acquire(CandidateSearch.objects.filter(pk=state.pk)):
            try:
                with suppress(LeaseLost), lease.kept_alive():
                    _search(feed, lease)
            finally:
                lease.release()


def _search(feed: StoredFeed, lease: Lease) -> None:
    try:
        embed, problem = embeddings.best_in(settings.EMBEDDINGS_FOLDER), ""
    except GuardError as error:
        embed, problem = embeddings.word_overlap, str(error)
    name = BY_WORDS if embed is embeddings.word_overlap else embeddings.MODEL
    _forget(feed, everything=lease.row.get().embedding != name)
    unsearched = catalogue.busiest(feed, BUSIEST).filter(vector=None)
    new = list(unsearched.defer("data").order_by("-pk")[:ROUND])
    lease.row.update(embedding=name, problem=problem)
    if not new:
        return
    questions = [market.question for market in new]
    made = embed.many(questions) if isinstance(embed, embeddings.SentenceModel) else map(embed, questions)
    vectors = [
        MarketVector(market=market, text_hash=market.text_hash, vector=quantised(vector).tobytes())
        for market, vector in zip(new, made, strict=True)
    ]
    found = _pairs(feed, vectors, name)
    # Candidates first: a market that has a vector is never searched again.
    with transaction.atomic():
        lease.renew()
        Candidate.objects.bulk_create(found, ignore_conflicts=True)
        surplus = Candidate.objects.undecided(feed).filter(investigations=None).values_list("pk", flat=True)
        Candidate.objects.filter(pk__in=list(surplus[MOST_CANDIDATES:])).delete()
    for batch in catalogue.batches(vectors):
        MarketVector.objects.bulk_create(batch, ignore_conflicts=True)
    lease.row.update(remaining=unsearched.count())
    events.announce(None, "candidate.found")


def _forget(feed: StoredFeed, *, everything: bool) -> None:
    """Drop what is known of markets that have left or been rewritten, or of all if the embedding changed."""
    vectors = MarketVector.objects.filter(market__feed=feed)
    stale = vectors.filter(Q(market__listed=False) | ~Q(text_hash=F("market__text_hash")))
    for batch in catalogue.batches(stale.values_list("pk", flat=True)):
        Candidate.objects.filter(Q(first__in=batch) | Q(second__in=batch)).delete()
        vectors.filter(pk__in=batch).delete()
    if everything:
        Candidate.objects.filter(first__feed=feed, dismissed_by=None, investigations=None).delete()
        vectors.delete()


def _pairs(feed: StoredFeed, new: list[MarketVector], method: str) -> list[Candidate]:
    busiest = catalogue.busiest(feed, BUSIEST)
    stored = busiest.exclude(vector=None)
    rows: list[tuple[int, str, str, str, bytes | memoryview]] = [
        (*_facts(each.market), each.vector) for each in new
    ]
    rows += stored.values_list("pk", "venue_id", "event_id", "question", "vector__vector")
    keys, ids, event_ids, questions, vectors = zip(*rows, strict=True)
    related = set(
        relations.Member.objects.filter(storedmarket__in=busiest).values_list(
            "storedrelation__key", flat=True
        )
    )
    groups = {
        market: group.markets[0]
        for group in groups_of(relations.tradable(feed, related))
        for market in group.markets
    }
    kinships = (
        event_ids,
        list(map(similarity.series_of, questions)),
        [groups.get(each, each) for each in ids],
    )
    known = Candidate.objects.filter(first__feed=feed).values_list("first__event_id", "second__event_id")
    # Two events that share their runners would otherwise fill the list, with a pair for each runner.
    taken, found = {frozenset(pair) for pair in known}, []
    # Shared words alone would pair one template's questions about different teams, seats or coins.
    subjects = list(map(similarity.subject_of, questions)) if method == BY_WORDS else ()
    neighbours = similarity.nearest(vectors, range(len(new)), kinships, LEAST_SIMILARITY[method], subjects)
    for one, other, cosine in sorted(neighbours, key=lambda pair: -pair[2]):
        if (between := frozenset((event_ids[one], event_ids[other]))) not in taken:
            taken.add(between)
            first, second = sorted((keys[one], keys[other]))
            found.append(
                Candidate(first_id=first, second_id=second, similarity=cosine, created_at=clock.now())
            )
    return found[:MOST_CANDIDATES]


def _facts(market: StoredMarket) -> tuple[int, str, str, str]:
    return market.pk, market.venue_id, market.event_id, market.question
