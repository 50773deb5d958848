"""Finds stored markets and events by the words of their titles, by id or by address."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from agents.markets.market import Event, Market
from agents.models import StoredFeed, StoredMarket
from agents.models.catalogue import LONGEST_SLUG, slug_in
from agents.models.folding import fold

MOST_WORDS = 12
# The best results are picked from this many of the newest matches, so a common word ends the scan early.
CONSIDERED = 2_000


@dataclass(frozen=True, slots=True)
class Found:
    events: list[Event]
    markets: list[Market]
    # The rows that the text names by id or by address.
    named: list[int]
    has_more: bool


def words_of(text: str) -> list[str]:
    """The folded words of a search, without any leading #. The longest, and likely rarest, comes first."""
    words = (word.lstrip("#") for word in fold(text).split()[:MOST_WORDS])
    return sorted(filter(None, words), key=len, reverse=True)


def has_words(column: str, text: str) -> Q:
    """Rows that have every word of the text in a column, which is folded: `words`, or `title__folded`."""
    return Q(*((f"{column}__contains", word) for word in words_of(text)))


def named(markets: QuerySet[StoredMarket], text: str) -> list[int]:
    """The rows that the text names, as a market's or an event's id, slug or address."""
    name = text.strip().lstrip("#")
    if len(name.split()) != 1:
        return []
    # Each has an index of its own. Under one OR, SQLite would read the whole table.
    ways = [Q(venue_id=name), Q(event_id=name)]
    if {"-", "/"} & set(name) and (slug := slug_in(name)[:LONGEST_SLUG]):
        ways.append(Q(slug=slug) | Q(event_slug=slug))
    return sorted({pk for way in ways for pk in markets.filter(way).values_list("pk", flat=True)})


def matching(markets: QuerySet[StoredMarket], text: str) -> QuerySet[StoredMarket]:
    """Those of the markets that the text names, or that have all its words."""
    if not words_of(text):
        return markets
    exact = Q(pk__in=named(markets, text))
    return markets.filter(exact if _is_address(text) else exact | has_words("words", text))


def find(feed: StoredFeed, text: str, most: int) -> Found:
    """The best events and markets for a search: what it names, then what is listed, newest first."""
    markets, words = feed.markets.all(), words_of(text)
    exact = named(markets, text)
    rows: list[tuple[int, bool, str]] = []
    if words and not _is_address(text):
        newest = markets.filter(has_words("words", text)).order_by("-pk")[:CONSIDERED]
        rows = sorted(newest.values_list("pk", "listed", "words"), key=lambda row: not row[1])
    # One market stands for each event whose own title has the words.
    titled: dict[str, int] = {}
    for pk, _, indexed in rows:
        title = indexed.partition("\n")[0]
        if all(word in title for word in words):
            titled.setdefault(title, pk)
    ids = list(dict.fromkeys([*exact, *(row[0] for row in rows)]))
    for_events = [*exact[:most], *list(titled.values())[:most]]
    read = StoredMarket.objects.only("data").in_bulk([*ids[:most], *for_events])
    events = {read[pk].market.event.id: read[pk].market.event for pk in for_events}
    return Found(list(events.values())[:most], [read[pk].market for pk in ids[:most]], exact, len(ids) > most)


def _is_address(text: str) -> bool:
    return "://" in text or "polymarket.com/" in text.lower()
