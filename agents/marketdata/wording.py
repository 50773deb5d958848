"""A relation in plain words, with each market's question and its own name for the outcome."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from agents.markets.market import Market, Outcome
from agents.relations.relation import Kind, Relation

# A sentence names this many outcomes, and counts the others.
MOST_NAMED = 4


def of_outcome(outcome: Outcome, markets: Mapping[str, Market]) -> str:
    market = markets[outcome.market]
    names = {"question": market.question, "side": market.label(outcome.side)}
    return _("“%(question)s” resolves %(side)s") % names


def of_relation(relation: Relation, markets: Mapping[str, Market]) -> str:
    named = [of_outcome(outcome, markets) for outcome in relation.outcomes[:MOST_NAMED]]
    if (others := len(relation.outcomes) - len(named)) > 0:
        named.append(_("and %(count)d more") % {"count": others})
    sentences = {
        Kind.IMPLIES: _("If %(first)s, then %(second)s."),
        Kind.EQUIVALENT: _("%(first)s if, and only if, %(second)s."),
        Kind.AT_MOST_ONE: _("At most one of these happens: %(all)s."),
        Kind.AT_LEAST_ONE: _("At least one of these happens: %(all)s."),
        Kind.EXACTLY_ONE: _("Exactly one of these happens: %(all)s."),
    }
    return sentences[relation.kind] % {"first": named[0], "second": named[1], "all": "; ".join(named)}
