"""Builds the trials that a backtest compares: by approval delay, by set of rules, or by one field's value."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

import yaml
from django.contrib.auth.models import User
from django.db.models import Q

from agents.backtest.results import Trial
from agents.errors import Refused
from agents.messages.backtests import Backtesting, Variant
from agents.models import Agent, Rule
from agents.risk import rule_files, rule_text, rules
from agents.risk.rulebook import FIELDS

DELAYS = tuple(timedelta(seconds=seconds) for seconds in (0, 5, 30, 120))
# Rules are compared at one delay, unless more are asked for.
USUAL_DELAY = timedelta(seconds=5)


def desk_rules(actor: User, feed: str, agent: Agent | None) -> tuple[bytes, ...]:
    """The rules that bind an agent on this feed, as a trial takes them."""
    own = rules.visible(actor).filter(Q(agent=None) | Q(agent=agent), Q(feed=None) | Q(feed__key=feed))
    return (rule_files.export_yaml(own).encode(),) if own else ()


def sweep(base: Trial, name: str, listed: str) -> list[Trial]:
    """A trial for each of the values in a text such as "0.5, 1, 2".

    The value is set in the global rule, and cleared in the agent's. Rules for tags, events and markets stay.
    """
    field = rule_text.require_column(name)
    if field not in FIELDS:
        raise Refused(Backtesting.NOT_A_FIELD(name=field))
    texts = _split(listed)
    values = dict.fromkeys(rule_text.show(field, _checked(field, text)) for text in texts)
    if len(values) < 2:
        raise Refused(Backtesting.TOO_FEW_VALUES())
    return [
        replace(base, rules=(*base.rules, _setting(field, value, base.agent)), label=f"{field} = {value}")
        for value in values
    ]


def at_delays(trials: Sequence[Trial], delays: Iterable[timedelta] = ()) -> list[Trial]:
    """Each trial at each delay. With none given, a lone trial gets the usual four."""
    chosen = sorted(set(delays)) or (DELAYS if len(trials) == 1 else [USUAL_DELAY])

    def label(trial: Trial, delay: timedelta) -> str:
        waited = Variant.DELAY(seconds=f"{delay.total_seconds():g}")
        if len(trials) == 1:
            return waited
        return Variant.AT_DELAY(name=trial.label, delay=waited) if len(chosen) > 1 else trial.label

    return [replace(trial, delay=delay, label=label(trial, delay)) for trial in trials for delay in chosen]


def _split(listed: str) -> list[str]:
    """Where commas with spaces or semicolons separate the values, a bare comma is part of a number."""
    parts = re.split(r",\s|[;\N{FULLWIDTH COMMA}]", listed.strip())
    texts = [text.strip() for text in (parts if len(parts) > 1 else listed.split(",")) if text.strip()]
    if any(re.match(r"0\d", text) for text in texts):
        raise Refused(Backtesting.THOUSANDS())
    return texts


def _checked(field: str, text: str) -> object:
    value = rule_text.parse(field, text)
    rules.validate_values(Rule(**{field: value}))
    return value


def _setting(field: str, value: str, agent: str) -> bytes:
    entries = [{"scope": "global", field: value}, {"scope": "global", "agent": agent, field: ""}]
    return yaml.safe_dump({"rules": entries}).encode()
