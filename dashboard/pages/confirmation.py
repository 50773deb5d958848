"""The page on which a person reads a relation, with the basket that would follow, and then trusts it."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import path, reverse
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.errors import DutchbookError, NotFound, Refused
from agents.marketdata import confirmation, earlier_decisions, wording
from agents.markets.market import Market, Outcome, Side
from agents.models import Agent, Critique, StoredFeed, StoredRelation
from agents.relations.files import parse_outcome
from agents.relations.relation import Kind, Relation
from agents.research.investigator import critiques
from agents.text import printable
from dashboard import suggestions, unread
from dashboard.actions import action, go_to
from dashboard.addresses import agent_in_path
from dashboard.page import Page
from dashboard.regions import Context
from dashboard.view_state import ViewState, whole_number


@dataclass(frozen=True)
class Draft:
    """A relation that someone means to trust, as the page's address and its form describe it."""

    feed: StoredFeed
    relation: Relation
    # The stored relation that it confirms or edits.
    stored: StoredRelation | None
    suggestion: Critique | None


def _draft(user: User, fields: QueryDict) -> Draft:
    """Read a draft from a `suggestion`, a stored `relation` or a `feed`. A `reading` restates it."""
    feeds = StoredFeed.objects.all()
    if not user.is_superuser:
        feeds = feeds.filter(pk__in=permissions.visible_agents(user).values("feed"))
    ids = {name: whole_number(fields.get(name, "")) or 0 for name in ("suggestion", "relation", "feed")}
    suggestion = critiques.get(user, ids["suggestion"]) if ids["suggestion"] else None
    named = StoredRelation.objects.filter(feed__in=feeds, pk=ids["relation"])
    stored = suggestion.relation if suggestion else named.first()
    feed = stored.feed if stored else feeds.filter(pk=ids["feed"]).first()
    if feed is None:
        raise NotFound(_("There is no such relation on your agents' feeds."))
    if stored and "reading" not in fields:
        return Draft(feed, stored.relation, stored, suggestion)
    return Draft(feed, _stated(fields), stored, suggestion)


def _stated(fields: QueryDict) -> Relation:
    outcomes = tuple(parse_outcome(printable(text)) for text in fields.getlist("outcome"))
    reading, reason = fields.get("reading", ""), printable(fields.get("reason", "")).strip()
    if reading not in suggestions.readings(len(outcomes)):
        raise Refused(_("Choose how the outcomes are related."))
    if reading == suggestions.REVERSED:
        return Relation(Kind.IMPLIES, outcomes[::-1], reason=reason)
    return Relation(Kind(reading), outcomes, reason=reason)


def preview(view: ViewState) -> Context:
    try:
        draft = _draft(view.user, view.query)
        found = confirmation.preview(view.user, draft.feed, draft.relation, replacing=draft.stored)
    except NotFound:
        raise
    except DutchbookError as error:
        raise NotFound(str(error)) from None
    relation, markets, basket = draft.relation, found.markets, found.basket
    is_edit = draft.stored and draft.stored.key != relation.key
    there = [agent for agent in view.agents if agent.feed_id == draft.feed.pk and agent.is_running]
    earlier = earlier_decisions.against(draft.feed, relation)
    return {
        "draft": draft,
        "earlier": earlier,
        "preview": found,
        "meaning": wording.of_relation(relation, markets),
        "counterexample": _counterexample(relation, markets),
        "replaced": _meaning_of(draft.stored) if draft.stored and is_edit else "",
        "outcomes": [_priced(outcome, found) for outcome in relation.outcomes],
        "legs": [(leg, markets[leg.market], markets[leg.market].label(leg.side)) for leg in basket.legs]
        if basket
        else [],
        "card": suggestions.comparison(relation.outcomes, markets),
        "passages": unread.passages(relation, markets),
        "automatic": [agent.name for agent in there if agent.mode == Agent.Mode.AUTO],
        "fields": [(name, text) for name, texts in view.query.lists() if name != "seen" for text in texts],
        "seen": confirmation.fingerprint(relation, markets, earlier),
    }


def _counterexample(relation: Relation, markets: dict[str, Market]) -> list[str]:
    """The one case that an implication denies, which is how a person spots one that points the wrong way."""
    if relation.kind is not Kind.IMPLIES:
        return []
    first, (market, side) = relation.outcomes
    opposite = Outcome(market, Side.NO if side is Side.YES else Side.YES)
    return [wording.of_outcome(outcome, markets) for outcome in (first, opposite)]


def _meaning_of(row: StoredRelation) -> str:
    return wording.of_relation(row.relation, row.markets_by_id())


def _priced(outcome: Outcome, found: confirmation.Preview) -> Context:
    market, book = found.markets[outcome.market], found.books.get(outcome.market)
    bids, asks = (book.demand(outcome.side), book.offers(outcome.side)) if book else ((), ())
    return {
        "question": market.question,
        "label": market.label(outcome.side),
        "bid": bids[0].price if bids else None,
        "ask": asks[0].price if asks else None,
    }


@action
def confirm(request: HttpRequest, user: User) -> HttpResponse:
    draft, seen = _draft(user, request.POST), request.POST.get("seen", "")
    if draft.suggestion:
        critiques.accept_relation(user, draft.suggestion, draft.relation, seen)
        return go_to(request, reverse("inbox"), _("Trusted. Agents may now trade on it."))
    confirmation.confirm(user, draft.feed, draft.relation, seen=seen, replacing=draft.stored)
    query: dict[str, object] = {"market": draft.relation.markets[0]}
    # The group's page shows one agent's feed, which need not be the one that this person had open.
    there = permissions.visible_agents(user).filter(feed=draft.feed)
    if agent := there.filter(pk=agent_in_path(request) or 0).first() or there.last():
        query["agent"] = agent.pk
    address = f"{reverse('group')}?{urlencode(query)}" if agent else reverse("relations")
    return go_to(request, address, _("Trusted. Agents may now trade on it."))


page = Page("relations/confirm.html", context=preview, section="relations", needs_agent=False)

urlpatterns = [
    path("relations/preview/", page, name="preview-relation"),
    path("relations/confirm/", confirm, name="confirm-relation"),
]
