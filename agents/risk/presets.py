"""Three sets of rule values to start from. Each goes into one agent's own global rule."""

from copy import copy
from decimal import Decimal
from enum import StrEnum
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from agents.errors import NotFound, Refused
from agents.messages.rules import RuleProblem
from agents.models import Agent, Rule
from agents.risk import rules
from agents.risk.rulebook import Rulebook, RuleValues

# Limits are sized for at least this capital, or the venue's smallest orders would not fit them.
LEAST_CAPITAL = Decimal(1000)


class Preset(StrEnum):
    CAUTIOUS = "cautious"
    BALANCED = "balanced"
    ACTIVE = "active"


# For each field, its value in the three presets. All set the same fields, so one fully replaces another.
_PERCENT_OF_CAPITAL = {
    "max_trade": ("1", "20", "25"),
    "max_event_exposure": ("2", "10", "25"),
    "max_exposure": ("5", "50", "90"),
    "max_daily_loss": ("0.5", "2.5", "5"),
}
_FIXED: dict[str, tuple[Any, Any, Any]] = {
    "min_profit": (Decimal("0.25"), Decimal("0.10"), Decimal("0.05")),
    "max_lock_up_days": (30, None, None),
    "repair_allowance": (Decimal(10), Decimal(25), Decimal(50)),
    "max_auto_return": (Decimal(5), Decimal(15), Decimal(15)),
}
FIELDS = (*_PERCENT_OF_CAPITAL, *_FIXED)


def capital_of(agent: Agent) -> int:
    """The whole dollars that the agent's presets are sized for."""
    return int(max(agent.capital, LEAST_CAPITAL))


def values_of(preset: Preset, agent: Agent) -> dict[str, Any]:
    """The preset's fields for this agent. None inherits."""
    column, capital = list(Preset).index(preset), capital_of(agent)
    sized = {
        name: round(capital * Decimal(row[column]) / 100, 0) for name, row in _PERCENT_OF_CAPITAL.items()
    }
    return sized | {name: row[column] for name, row in _FIXED.items()}


def in_force_with_each(agent: Agent) -> dict[Preset, RuleValues]:
    """The account's values as they would be with each preset. Nothing is saved."""
    shared = list(Rule.objects.filter(scope=Rule.Scope.GLOBAL, agent=None))
    own, found = _own_rule(agent), {}
    for preset in Preset:
        changed = copy(own)
        vars(changed).update(values_of(preset, agent))
        found[preset] = Rulebook(agent, [*shared, changed]).in_force()
    return found


@transaction.atomic
def apply(actor: User, agent: Agent, name: str, *, capital: int | None) -> Rule:
    """Write a preset into the agent's own rule. `capital` is what the actor saw it sized for."""
    if name not in list(Preset):
        raise NotFound(RuleProblem.UNKNOWN_PRESET(name=name))
    rule = _own_rule(agent, lock=True)
    rules.require_author(actor, rule, "change a rule")
    if capital != capital_of(agent):
        raise Refused(RuleProblem.PRESET_RESIZED())
    return rules.set_values(actor, rule, values_of(Preset(name), agent))


def _own_rule(agent: Agent, *, lock: bool = False) -> Rule:
    rule = Rule(scope=Rule.Scope.GLOBAL, agent=agent)
    stored = rule.at_same_address()
    return (stored.select_for_update() if lock else stored).first() or rule
