"""Finding, changing and deleting rules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import transaction
from django.db.models import Max, Q, QuerySet

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound, Refused
from agents.marketdata import addresses, catalogue
from agents.markets.market import Market
from agents.messages.access import Lookup
from agents.messages.rules import RuleChange, RuleName, RuleProblem
from agents.models import Agent, Rule, StoredFeed
from agents.platform import events, rechecks
from agents.risk import rule_text
from agents.risk.rulebook import FIELDS, Rulebook

_EMPTY = Rule()
# The columns of a stored market that a rule's target may name.
_TARGET_COLUMNS: dict[str, tuple[str, str]] = {
    Rule.Scope.EVENT: ("event_id", "event_slug"),
    Rule.Scope.MARKET: ("venue_id", "slug"),
}


@dataclass(frozen=True, slots=True)
class Effective:
    field: str
    value: str
    source: str


def visible(actor: User) -> QuerySet[Rule]:
    rules = Rule.objects.filter(Q(agent=None) | Q(agent__in=permissions.visible_agents(actor)))
    return rules.select_related("feed", "agent").order_by("pk")


def locate(actor: User, scope: str = "", target: str = "", feed: str = "", agent: str = "") -> Rule:
    """The rule at this address, or a new and unsaved one. The feed may be left out where it is plain."""
    scope = scope.lower() or Rule.Scope.GLOBAL
    if scope not in Rule.Scope.values:
        raise Refused(RuleProblem.UNKNOWN_SCOPE(given=repr(scope), scopes=", ".join(Rule.Scope.values)))
    owner = _agent(actor, agent) if agent else None
    is_global = scope == Rule.Scope.GLOBAL
    stored = _feed(feed) if feed else None if is_global else owner.feed if owner else _feed("")
    rule = Rule(scope=scope, target=target, feed=stored, agent=owner)
    rule.tidy_target()
    return rule.at_same_address().first() or rule


def warnings(rules: Sequence[Rule]) -> list[str]:
    """Return for each rule a warning of what looks like a typing mistake, or an empty string."""
    targets = cache(_targets)
    found = []
    for rule in rules:
        own = []
        if rule.feed and rule.target.lower() not in targets(rule.feed, rule.scope):
            own.append(RuleProblem.UNKNOWN_TARGET(feed=rule.feed, scope=rule.scope, target=rule.target))
        if rule.profit_floor and rule.profit_floor <= 1:
            own.append(RuleProblem.LOW_FLOOR(floor=rule_text.show("profit_floor", rule.profit_floor)))
        found.append(messages.join(*own))
    return found


def _targets(feed: StoredFeed, scope: str) -> set[str]:
    """The tags in a feed's catalogue, or the ids and slugs of its events or of its markets."""
    if scope == Rule.Scope.TAG:
        one_of_each_event = feed.markets.values("event_id").annotate(last=Max("pk")).values("last")
        rows = feed.markets.filter(pk__in=one_of_each_event).only("data", "feed").iterator()
        return {tag.lower() for row in rows for tag in row.market.event.tags}
    columns = _TARGET_COLUMNS[scope]
    return {name.lower() for names in feed.markets.values_list(*columns).iterator() for name in names}


def set_values(actor: User, rule: Rule, values: Mapping[str, Any]) -> Rule:
    for name, value in values.items():
        setattr(rule, name, value)
    return save(actor, rule)


def clear(actor: User, rule: Rule, names: Iterable[str]) -> Rule:
    """Make these fields inherit again."""
    _require_stored(rule)
    return set_values(actor, rule, {name: rule_text.parse(name, "") for name in names})


@transaction.atomic
def save(actor: User, rule: Rule) -> Rule:
    require_author(actor, rule, "change a rule")
    validate(rule)
    if said := changes(rule):
        rule.save_as(actor)
        rechecks.request(rule.feed)
        events.record(
            rule.agent, "rule.changed", RuleChange.CHANGED(actor=actor, rule=rule, changes=said), actor=actor
        )
    return rule


@transaction.atomic
def delete(actor: User, rule: Rule) -> None:
    require_author(actor, rule, "delete a rule")
    _require_stored(rule)
    if rule.is_root:
        raise Refused(RuleProblem.GLOBAL_STAYS())
    events.record(rule.agent, "rule.deleted", RuleChange.DELETED(actor=actor, rule=rule), actor=actor)
    rule.delete_as(actor)
    rechecks.request(rule.feed)


def validate(rule: Rule) -> None:
    with _explained():
        rule.full_clean(validate_constraints=False)


def validate_values(rule: Rule) -> None:
    """Make the checks of `validate` that need no query."""
    with _explained():
        rule.clean_fields(exclude={"feed", "agent", "caused_by"})
        if errors := rule.scope_errors():
            raise ValidationError(errors)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problems = (
            " ".join(texts) if name == NON_FIELD_ERRORS else f"{name}: {' '.join(texts)}"
            for name, texts in error.message_dict.items()
        )
        raise Refused(" ".join(problems)) from None


def changes(rule: Rule) -> list[str]:
    """How the rule differs from its stored self, field by field."""
    return differences(Rule.objects.filter(pk=rule.pk).first(), rule)


def differences(stored: Rule | None, rule: Rule) -> list[str]:
    said: list[str] = []
    for name in rule_text.COLUMNS if stored else (*FIELDS, "note"):
        # Reading `feed` or `agent` itself would be a query.
        attribute = f"{name}_id" if name in ("feed", "agent") else name
        if getattr(stored or _EMPTY, attribute) != getattr(rule, attribute):
            old, new = (rule_text.show(name, getattr(each, name)) for each in (stored or _EMPTY, rule))
            said.append(
                RuleChange.FIELD(field=name, old=old or RuleChange.EMPTY(), new=new or RuleChange.EMPTY())
            )
    return said if stored else said or [RuleChange.ADDED_EMPTY()]


def effective(actor: User, agent: Agent, market: str | None) -> list[Effective]:
    """The values in force for one market, named by id, slug or address, and where each comes from."""
    permissions.require(actor, Role.VIEWER, "read rules", agent)
    sources = Rulebook(agent).explain(market_at(agent, market))
    return [
        Effective(name, rule_text.show(name, value) or RuleName.NO_BOUND(), str(rule or RuleName.BUILT_IN()))
        for name, (value, rule) in sources.items()
    ]


def market_at(agent: Agent, address: str | None) -> Market | None:
    """The one market that an id, a slug or an address names, or None for no address."""
    ids = addresses.markets_at(agent.feed, [address]) if address else []
    if len(ids) > 1:
        raise Refused(RuleProblem.SEVERAL_MARKETS(address=address, count=len(ids), ids=", ".join(ids)))
    return next(iter(catalogue.markets(agent.feed, ids).values()), None)


def target_names(feed: StoredFeed, rules: Sequence[Rule]) -> dict[Rule, str]:
    """For each rule, the title of its market or event where the feed has it, and otherwise its target."""
    names: dict[tuple[str, str], str] = {}
    for scope, columns in _TARGET_COLUMNS.items():
        for column in columns:
            missing = {
                rule.target for rule in rules if rule.scope == scope and (scope, rule.target) not in names
            }
            ids = dict(feed.markets.filter(**{f"{column}__in": missing}).values_list("pk", column))
            one_of_each = {target: pk for pk, target in ids.items()}
            for pk, row in feed.markets.in_bulk(one_of_each.values()).items():
                names[scope, ids[pk]] = row.question if scope == Rule.Scope.MARKET else row.market.event.title
    return {rule: names.get((rule.scope, rule.target)) or rule.target for rule in rules}


def require_author(actor: User, rule: Rule, action: str) -> None:
    permissions.require(actor, Role.ADMIN, action)
    reached = Agent.objects.filter(pk=rule.agent_id) if rule.agent_id else Agent.objects.all()
    permissions.require_verified_if_live(
        actor, action, reached.filter(feed=rule.feed) if rule.feed else reached
    )


def _require_stored(rule: Rule) -> None:
    if rule.pk is None:
        raise NotFound(RuleProblem.NO_SUCH_RULE(rule=rule))


def _agent(actor: User, name: str) -> Agent:
    alike = permissions.visible_agents(actor).filter(name__iexact=name)
    try:
        return alike[0] if len(alike) == 1 else permissions.get_agent(actor, name)
    except NotFound as error:
        raise NotFound(RuleProblem.NO_SUCH_AGENT(error=error)) from None


def _feed(name: str) -> StoredFeed:
    feeds = list(StoredFeed.objects.all())
    named = [feed for feed in feeds if not name or name.lower() in (feed.key.lower(), str(feed).lower())]
    if len(named) != 1:
        keys = ", ".join(feed.key for feed in feeds) or Lookup.NONE()
        raise NotFound(
            RuleProblem.UNKNOWN_FEED(name=repr(name), feeds=keys)
            if name
            else RuleProblem.WHICH_FEED(feeds=keys)
        )
    return named[0]
