"""Which events are worth an alert, under which topic and with which headline."""

from collections.abc import Iterable

from django.db.models import Q
from django.utils.translation import gettext, gettext_noop

from agents.models import AgentEvent, Topic, Trade

PROPOSALS = {
    "trade.pending": gettext_noop("A trade waits for approval"),
    "trade.seconding": gettext_noop("A trade waits for a second approval"),
}
ALARMS = {
    "trade.needs_attention": gettext_noop("A trade needs attention"),
    "trade.reversed": gettext_noop("A fill was reversed"),
    "trade.late_fill": gettext_noop("An order filled late"),
    "agent.halted": gettext_noop("Trading is halted"),
    "position.proof_lost": gettext_noop("A position has lost its proof"),
    "position.disputed": gettext_noop("A result is disputed"),
    "desk.unhealthy": gettext_noop("Part of the desk has stopped"),
    "desk.recovered": gettext_noop("The desk has recovered"),
    "desk.upkeep": gettext_noop("Upkeep has failed"),
    "desk.restored": gettext_noop("The desk was restored from a backup"),
}
WARNINGS = {
    "trade.failed": gettext_noop("A trade failed"),
    "trade.repairing": gettext_noop("A leg failed, and is being repaired"),
    "agent.outage": gettext_noop("The venue is not taking orders"),
    "guard.nudged": gettext_noop("An agent's attempts keep failing"),
    "investigation.waiting": gettext_noop("The investigator waits for a person"),
}
_ROUTINE = {
    "trade.filled": gettext_noop("A trade filled"),
    "position.redeemed": gettext_noop("Shares were redeemed"),
    "position.closed": gettext_noop("A position has ended"),
}
# Of the desk's channels, and of a person's own.
DESK_TEST, OWN_TEST = "alert.test", "alert.own_test"
TESTS = dict.fromkeys([DESK_TEST, OWN_TEST], gettext_noop("A test"))

_REDEEMING = Q(trade__kind=Trade.Kind.REDEEM)
_EVENTS: dict[str, Q] = {
    Topic.PROPOSALS: Q(kind__in=PROPOSALS),
    Topic.ALARMS: Q(kind__in=ALARMS) | Q(level=AgentEvent.Level.ALARM),
    Topic.WARNINGS: Q(kind__in=WARNINGS),
    Topic.FILLS: Q(kind="trade.filled") & ~_REDEEMING,
    Topic.REDEMPTIONS: Q(kind="trade.filled") & _REDEEMING
    | Q(kind__in=["position.redeemed", "position.closed"]),
}


def events_of(topics: Iterable[str]) -> Q:
    """Match the events of any of these topics."""
    return Q(Q(pk__in=[]), *(_EVENTS[topic] for topic in topics if topic in _EVENTS), _connector=Q.OR)


def headline(event: AgentEvent) -> str:
    redeemed = event.kind == "trade.filled" and event.trade and event.trade.kind == Trade.Kind.REDEEM
    known = (PROPOSALS | ALARMS | WARNINGS | _ROUTINE | TESTS).get(
        "position.redeemed" if redeemed else event.kind
    )
    return gettext(known) if known else gettext("An alarm")
