"""Rules that the desk adds so that an agent does not undo what a person did."""

from django.contrib.auth.models import User
from django.db import transaction

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.messages.rules import RuleChange, RuleProblem
from agents.models import Rule, Trade
from agents.platform import events
from agents.risk.rulebook import Decision, Rulebook


def protect(trade: Trade) -> None:
    """Add the rules for a person's filled trade: `never` after a close, and otherwise `always`."""
    if trade.source != Trade.Source.PERSON:
        return
    agent, markets = trade.agent, [row.market for row in trade.markets.all()]
    caused = agent.rules.exclude(caused_by=None).filter(target__in=[market.id for market in markets])
    caused.filter(decision=Decision.NEVER).delete()
    if trade.kind == Trade.Kind.CLOSE:
        decision, caused_event = Decision.NEVER, RuleChange.CAUSED_NEVER
    else:
        decision, caused_event = Decision.ALWAYS, RuleChange.CAUSED_ALWAYS
        caused.filter(caused_by__position=trade.position).delete()
        rules = Rulebook(agent)
        markets = [market for market in markets if rules.specific_decision(market) is None]
    note = RuleChange.ADDED_BECAUSE(actor=trade.queued_by, kind=trade.kind, title=trade.title, trade=trade)
    for market in markets:
        rule = Rule(scope=Rule.Scope.MARKET, target=market.id, feed=agent.feed, agent=agent)
        rule.decision, rule.note, rule.caused_by = decision, messages.in_english(note), trade
        rule.save_as(trade.queued_by)
    if markets:
        message = caused_event(count=len(markets), agent=agent, note=note)
        events.record(agent, "rule.caused", message, trade=trade, actor=trade.queued_by)


@transaction.atomic
def undo(actor: User, trade: Trade) -> None:
    """Remove all the rules that one trade caused."""
    permissions.require(actor, Role.APPROVER, "undo a trade's rules", trade.agent)
    removed, _ = trade.rules.all().delete()
    if not removed:
        raise Refused(RuleProblem.NOTHING_TO_UNDO(trade=trade))
    events.record(
        trade.agent, "rule.undone", RuleChange.UNDONE(actor=actor, trade=trade), trade=trade, actor=actor
    )
