"""A relation in the reader's language: what it says of its markets, and why it holds."""

from collections.abc import Mapping

from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from agents.markets.market import Market, Outcome
from agents.messages.relations import Meaning
from agents.models import StoredFeed
from agents.relations.relation import Basis, Relation

# A sentence names this many outcomes, and counts the others.
MOST_NAMED = 4
# What each reader relates. The venue's own relations have no reader.
READERS = {
    "": _("At most one market of a neg-risk event resolves YES."),
    "thresholds": _("The markets are worded alike but for a level."),
    "deadlines": _("The markets are worded alike but for their dates."),
    "candles": _("The markets settle on one exchange's candles."),
    "figures": _("The markets settle on one named, dated figure."),
    "futures": _("The markets go by one future's settlement price."),
    "posts": _("The markets count one account's posts."),
    "directions": _("The shorter periods make up the longer one."),
    "rates": _("The markets go by one central bank's decisions."),
    "brackets": _("The ranges cover every value, so one market must win."),
    "three_ways": _("Each team has a market, and the third takes every other result."),
    "games": _("The markets settle on one game's score."),
    "lines": _("The markets are lines on one count."),
    "stages": _("The markets ask how far one entrant gets in one competition."),
    "origins": _("The markets ask who wins, and where the winner is from."),
    "places": _("One entrant holds at most one place of a ranking."),
    "elections": _("The markets go by one count of votes."),
    "duplicates": _("The markets have the same question, rules and end date."),
}


def of_outcome(outcome: Outcome, markets: Mapping[str, Market]) -> str:
    # The proof of an old trade can name a market that has been pruned since.
    if (market := markets.get(outcome.market)) is None:
        return Meaning.OUTCOME(question=outcome.market, side=outcome.side.upper())
    return Meaning.OUTCOME(question=market.question, side=market.label(outcome.side))


def of_relation(relation: Relation, markets: Mapping[str, Market]) -> str:
    named = [of_outcome(outcome, markets) for outcome in relation.outcomes[:MOST_NAMED]]
    if (others := len(relation.outcomes) - len(named)) > 0:
        named.append(Meaning.OTHERS(count=others))
    sentence = Meaning[relation.kind.name]
    if sentence in (Meaning.IMPLIES, Meaning.EQUIVALENT):
        return sentence(first=named[0], second=named[1])
    return sentence(all=named)


def on_feed(feed: StoredFeed, relation: Relation) -> str:
    """What a relation says, with its markets read from the feed."""
    rows = feed.markets.filter(venue_id__in=relation.markets[:MOST_NAMED])
    return of_relation(relation, {row.venue_id: row.market for row in rows})


def reason_of(relation: Relation) -> str:
    """Why it holds. Readers write theirs in English, so other languages get what the reader relates."""
    is_written = relation.basis in (Basis.PERSON, Basis.MODEL)
    if is_written or (get_language() or "en").startswith("en"):
        return relation.reason
    return str(READERS.get(relation.reader, relation.reason))
