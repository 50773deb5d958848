"""Rules that the desk adds so that an agent does not undo what a person did."""

from django.contrib.auth.models import User
from django.db import transaction

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.models import Rule, Trade
from agents.platform import events
from agents.risk.rulebook import Decision, Rulebook


def protect(trade: Trade) -> None:
    """After a person's trade has filled: `never` for a close, and `always` for an opening or a roll."""
    if trade.source != Trade.Source.PERSON:
        return
    agent, markets = trade.agent, [row.market for row in trade.markets.all()]
    caused = agent.rules.exclude(caused_by=None).filter(target__in=[market.id for market in markets])
    caused.filter(decision=Decision.NEVER).delete()
    if trade.kind == Trade.Kind.CLOSE:
        decision, effect = Decision.NEVER, "will not open in those markets again"
    else:
        decision, effect = Decision.ALWAYS, "will keep that position"
        caused.filter(caused_by__position=trade.position).delete()
        rules = Rulebook(agent)
        markets = [market for market in markets if rules.specific_decision(market) is None]
    note = f"Added because {trade.queued_by} asked to {trade.kind} {trade.title} ({trade})."
    for market in markets:
        rule = Rule(scope=Rule.Scope.MARKET, target=market.id, feed=agent.feed, agent=agent)
        rule.decision, rule.note, rule.caused_by = decision, note, trade
        rule.save_as(trade.queued_by)
    if markets:
        message = f"{len(markets)} rules say {decision}, so {agent} {effect}. {note}"
        events.record(agent, "rule.caused", message, trade=trade, actor=trade.queued_by)


@transaction.atomic
def undo(actor: User, trade: Trade) -> None:
    """Remove all the rules that one trade caused."""
    permissions.require(actor, Role.APPROVER, "undo a trade's rules", trade.agent)
    removed, _ = trade.rules.all().delete()
    if not removed:
        raise Refused(f"{trade} has no rules to undo.")
    events.record(
        trade.agent, "rule.undone", f"{actor} removed the rules of {trade}.", trade=trade, actor=actor
    )
