"""Which rule values apply where: the most specific wins, and across a basket's legs the strictest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Q, QuerySet

from agents.markets.market import Market
from agents.models import Agent, Rule
from agents.models.fields import from_json

Decision = Rule.Decision
Sources = dict[str, tuple[Any, Rule | None]]

# Past this many rules, those for events and markets are read only as they are needed.
FEW_RULES = 200
_NARROW = (Rule.Scope.EVENT, Rule.Scope.MARKET)


@dataclass(frozen=True, slots=True)
class RuleValues:
    """The rule values in force. A default holds where no rule says anything, and None is no bound."""

    decision: str = Decision.RULES.value
    min_profit: Decimal | None = None
    min_return: Decimal | None = None
    min_annualised_return: Decimal | None = None
    cost_of_cash: Decimal = Decimal(4)
    min_liquidity: Decimal | None = None
    min_volume: Decimal | None = None
    max_lock_up_days: int | None = None
    allowed_bases: str = "venue structure model person"
    max_trade: Decimal | None = None
    max_portfolio_share: Decimal | None = None
    max_event_exposure: Decimal | None = None
    max_exposure: Decimal | None = None
    max_daily_loss: Decimal | None = None
    cash_reserve: Decimal = Decimal(0)
    trades_per_cycle: int = 3
    proposal_minutes: int = 10
    position_days: int | None = None
    cool_down_minutes: int = 15
    approval_amount: Decimal | None = None
    max_auto_return: Decimal = Decimal(15)
    two_person_amount: Decimal | None = None
    repair_allowance: Decimal = Decimal(25)
    profit_floor: Decimal = Decimal(80)
    trade_in_play: bool = False
    trade_near_end: bool = False


FIELDS: tuple[str, ...] = tuple(RuleValues.__dataclass_fields__)
_FALLBACK = RuleValues()

# What the global rule of a new desk says.
STARTING_VALUES = {name: getattr(_FALLBACK, name) for name in FIELDS} | {
    "min_profit": Decimal("0.10"),
    "max_trade": Decimal(2000),
    "max_event_exposure": Decimal(1000),
    "max_exposure": Decimal(5000),
    "max_daily_loss": Decimal(250),
}


def _common_bases(texts: Sequence[str]) -> str:
    return " ".join(basis for basis in texts[0].split() if all(basis in text.split() for text in texts))


# How to pick the strictest of several values. For a field that is not here, it is the smallest.
_STRICTEST: dict[str, Callable[[Sequence[Any]], Any]] = {
    "decision": lambda values: max(values, key=Decision.values.index),
    "allowed_bases": _common_bases,
    **dict.fromkeys(("cost_of_cash", "cash_reserve", "cool_down_minutes", "profit_floor"), max),
    **dict.fromkeys((name for name in FIELDS if name.startswith("min_")), max),
}


def tightened(stored: Mapping[str, Any], values: RuleValues) -> set[str]:
    """Return the fields in which these values are stricter than those that a trade has stored."""
    before = from_json({name: value for name, value in stored.items() if name in FIELDS}, RuleValues)
    pairs = {name: (getattr(before, name), getattr(values, name)) for name in FIELDS}
    return {
        name
        for name, (old, new) in pairs.items()
        if new is not None and (old is None or _STRICTEST.get(name, min)([old, new]) != old)
    }


def ensure_global_rule() -> None:
    Rule.objects.get_or_create(scope=Rule.Scope.GLOBAL, agent=None, defaults=STARTING_VALUES)


class Rulebook:
    """One agent's rules, each read at most once.

    A rule that a person's trade caused works in one direction only. Its `never` stops openings, and
    closes nothing; its `always` keeps what is held, and opens nothing. Hence `held`.
    """

    def __init__(self, agent: Agent, rules: Iterable[Rule] | None = None) -> None:
        self._agent = agent
        self._rules: defaultdict[tuple[str, str], list[Rule]] = defaultdict(list)
        self._unread: QuerySet[Rule] | None = None
        self._looked_up: set[tuple[str, str]] = set()
        self._explained: dict[tuple[str | None, bool], Sources] = {}
        if rules is None:
            stored = Rule.objects.filter(Q(agent=None) | Q(agent=agent), Q(feed=None) | Q(feed=agent.feed_id))
            rules = stored[: FEW_RULES + 1]
            if len(rules) > FEW_RULES:
                # Reading thousands would hold the account's lock for long, and a trade needs only a handful.
                narrow = Q(scope__in=_NARROW, caused_by=None)
                rules, self._unread = stored.exclude(narrow), stored.filter(narrow)
        self._add(rules)

    def in_force(self, markets: Iterable[Market] = (), *, held: bool = False) -> RuleValues:
        """The strictest values over these markets, or with none, the account's own."""
        each = [self.explain(market, held=held) for market in markets] or [self.explain(None)]
        values: dict[str, Any] = {}
        for name in FIELDS:
            if stated := [sources[name][0] for sources in each if sources[name][0] is not None]:
                values[name] = _STRICTEST.get(name, min)(stated)
        return RuleValues(**values)

    def explain(self, market: Market | None, *, held: bool = False) -> Sources:
        """Each value, with the rule that it comes from."""
        key = market.id if market else None, held
        if key not in self._explained:
            self._explained[key] = self._explain(market, held)
        return self._explained[key]

    def _explain(self, market: Market | None, held: bool) -> Sources:
        sources: Sources = {}
        for tier in self._tiers(market, held):
            for name in FIELDS:
                stating = [rule for rule in tier if getattr(rule, name) not in (None, "")]
                if stating and name not in sources:
                    value = _STRICTEST.get(name, min)([getattr(rule, name) for rule in stating])
                    rule = next((rule for rule in stating if getattr(rule, name) == value), stating[0])
                    sources[name] = (value, rule)
        return {name: sources.get(name, (getattr(_FALLBACK, name), None)) for name in FIELDS}

    def specific_decision(self, market: Market) -> str | None:
        """The decision basis that someone wrote for this market, its event or one of its tags."""
        value, rule = self.explain(market, held=True)["decision"]
        return value if rule and rule.scope != Rule.Scope.GLOBAL and not rule.caused_by_id else None

    def _tiers(self, market: Market | None, held: bool) -> Iterator[list[Rule]]:
        """Rules from the most specific to the least. Those in one tier, as for two tags, rank equally."""
        if market:
            own = self._matching(Rule.Scope.MARKET, market.id, market.slug)
            caused = [rule for rule in own if rule.caused_by_id]
            if not held:
                yield from _by_agent(rule for rule in caused if rule.decision == Decision.NEVER)
            yield from _by_agent(rule for rule in own if not rule.caused_by_id)
            yield from _by_agent(self._matching(Rule.Scope.EVENT, market.event.id, market.event.slug))
            yield from _by_agent(self._matching(Rule.Scope.TAG, *market.event.tags))
            if held:
                yield from _by_agent(rule for rule in caused if rule.decision == Decision.ALWAYS)
        yield from _by_agent(self._matching(Rule.Scope.GLOBAL, ""))

    def _matching(self, scope: str, *targets: str) -> list[Rule]:
        keys = [(scope, target.lower()) for target in targets]
        if self._unread is not None and scope in _NARROW and (new := set(keys) - self._looked_up):
            if len(self._looked_up) < FEW_RULES:
                self._add(self._unread.filter(scope=scope, target__in=[target for _, target in new]))
                self._looked_up |= new
            else:
                self._add(rule for rule in self._unread if (rule.scope, rule.target) not in self._looked_up)
                self._unread = None
        return [rule for key in keys for rule in self._rules.get(key, ())]

    def _add(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            if rule.agent_id in (None, self._agent.pk) and rule.feed_id in (None, self._agent.feed_id):
                self._rules[rule.scope, rule.target.lower()].append(rule)


def _by_agent(rules: Iterable[Rule]) -> Iterator[list[Rule]]:
    """The agent's own rules, and then those for all agents."""
    listed = list(rules)
    own = [rule for rule in listed if rule.agent_id]
    yield from filter(None, (own, [rule for rule in listed if not rule.agent_id]))
