"""What a change of rules would do to the current opportunities and positions, before it is saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.messages.strategy import Preview
from agents.models import Agent, Position, Rule
from agents.risk.rulebook import Rulebook
from agents.strategy import closing, cycles
from agents.strategy.quotes import Quoter


@dataclass(frozen=True, slots=True)
class Effect:
    """What an agent makes of one opportunity or position, before a change and after it."""

    agent: str
    opportunity: str
    before: str
    after: str


def effects(actor: User, changed: Sequence[Rule]) -> list[Effect]:
    """A row for every current opportunity, and for each position that these rules would treat differently."""
    permissions.require(actor, Role.ADMIN, "preview a rule")
    proposed = [*Rule.objects.exclude(pk__in=[rule.pk for rule in changed if rule.pk]), *changed]
    running = permissions.visible_agents(actor).filter(lifecycle=Agent.Lifecycle.RUNNING)
    return [effect for agent in running for effect in _effects_on(agent, proposed)]


def _effects_on(agent: Agent, proposed: Sequence[Rule]) -> Iterator[Effect]:
    seen, old, new = cycles.observe(agent), Rulebook(agent), Rulebook(agent, proposed)
    for opportunity, before, after in zip(
        seen.groups, _openings(seen, old), _openings(seen, new), strict=True
    ):
        yield Effect(agent.name, opportunity.title, before, after)
    # A manual agent closes nothing by itself.
    for position in seen.positions if agent.mode != Agent.Mode.MANUAL else ():
        before, after = _exit(position, seen, old), _exit(position, seen, new)
        if before != after:
            yield Effect(agent.name, Preview.HELD(title=position.title), before, after)


def _openings(seen: cycles.Cycle, rules: Rulebook) -> Iterator[str]:
    """Word each opportunity's quote. Waiting trades and cool-downs are ignored, so only the rules show."""
    quoter = Quoter(seen.agent, rules=rules)
    quoter.blocked = {}
    for group in seen.groups.values():
        try:
            basket = quoter.quote(group, seen.markets, seen.books).basket
            yield Preview.WANTED(outlay=basket.outlay, profit=basket.worst_case_profit)
        except Refused as refusal:
            yield Preview.LEFT_ALONE(reason=refusal)


def _exit(position: Position, seen: cycles.Cycle, rules: Rulebook) -> str:
    try:
        chosen = closing.exit_for(position, seen.books, rules)
    except Refused as refusal:
        return Preview.CLOSED_LATER(reason=refusal)
    if chosen is None:
        return Preview.KEPT()
    origin, sale = chosen
    if sale is None:
        return Preview.ROLLED(reason=origin.reason)
    profit = sale.proceeds - position.invested * sale.part
    if profit < 0:
        return Preview.CLOSED_AT_LOSS(proceeds=sale.proceeds, loss=-profit, reason=origin.reason)
    return Preview.CLOSED_AT_PROFIT(proceeds=sale.proceeds, profit=profit, reason=origin.reason)
