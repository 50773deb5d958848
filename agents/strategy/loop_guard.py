"""The loop guard over an agent's attempts: a nudge pauses their markets, and a stop halts the agent."""

from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from agents import messages
from agents.execution import kill_switch
from agents.guard import Action, Guard, Outcome, Step, Verdict, word_overlap
from agents.messages.strategy import Halting
from agents.models import Agent, AgentGuard, Attempt, Order, Trade, TradeStatus
from agents.platform import clock, events, locks
from agents.risk import pauses

BACK_OFF = timedelta(hours=1)
KEPT = 20
# The fewest failures, with no fill between them and not counting lost races, for which an agent is halted.
FAILURES_TO_HALT = 4


def judge(agent_id: int) -> None:
    with locks.account(Agent(pk=agent_id)) as agent:
        row = AgentGuard.objects.filter(agent=agent).first()
        if row is None:
            return
        # Market ids have no meaning for a sentence model to find. Sharing them is what counts.
        guard = Guard(embed=word_overlap, memory=row.memory)
        for attempt in row.attempts.filter(action="").select_related("trade").order_by("pk"):
            verdict = guard.on_step(_step(guard, attempt.trade))
            if verdict.should_stop and _failures_up_to(attempt) < FAILURES_TO_HALT:
                verdict = replace(verdict, action=Action.NUDGE, stop_reason="")
                guard.reset()
            _act(agent, attempt, verdict)
        locks.update(row, memory=guard.dump())
        row.attempts.filter(
            pk__in=list(row.attempts.order_by("-pk").values_list("pk", flat=True)[KEPT:])
        ).delete()
        events.announce(agent, "guard.judged")


def _step(guard: Guard, trade: Trade) -> Step:
    markets = sorted(trade.markets.values_list("venue_id", flat=True))
    if trade.status == TradeStatus.FILLED:
        return guard.record(trade.kind, trade.pk, messages.in_english(str(trade)), thought=f"fill{trade.pk}")
    # The reason holds prices, which differ each time, and would make every failure look new.
    thought = " ".join(str(pk) for pk in trade.markets.values_list("pk", flat=True))
    return guard.record(trade.kind, markets, thought=thought, outcome=Outcome.ERROR)


def _failures_up_to(last: Attempt) -> int:
    """How many attempts since the last fill have failed otherwise than by losing a race."""
    attempts = last.guard.attempts.filter(pk__lte=last.pk).select_related("trade").order_by("-pk")
    failed = takewhile(lambda trade: trade.status != TradeStatus.FILLED, (each.trade for each in attempts))
    return sum(not _lost_a_race(trade) for trade in failed)


def _lost_a_race(trade: Trade) -> bool:
    """Whether prices moved before the trade matched anything, so that it cost nothing."""
    found_nothing = trade.orders.filter(status=Order.Status.DONE, fills=None).count()
    return trade.status == TradeStatus.EXPIRED or 0 < found_nothing == trade.orders.count()


def _act(agent: Agent, attempt: Attempt, verdict: Verdict) -> None:
    trade, detectors = attempt.trade, [finding.detector for finding in verdict.findings]
    locks.update(attempt, action=verdict.action, loop_score=verdict.loop_score, detectors=detectors)
    last = Halting.LAST_ATTEMPT(
        trade=trade, title=trade.title, status=trade.status, reason=trade.status_reason
    )
    if verdict.action is Action.NUDGE:
        reason = Halting.GUARD_PAUSED(last=last)
        pauses.pause(agent, trade.markets.all(), reason, clock.now() + BACK_OFF, trade.purpose)
        events.record(agent, "guard.nudged", reason, level=events.Level.WARNING, trade=trade)
    elif verdict.should_stop:
        kill_switch.halt_agent(agent, Halting.GUARD_HALTED(last=last))
