"""The regions that every page has: the agent, what is real, the kill switch, and what is wrong."""

from collections import Counter

from django.db.models import Count

from agents.desk.operating import health
from agents.desk.policy import halting
from agents.models import Critique, Trade, TradeStatus
from dashboard.regions import Context, Region
from dashboard.visits import Visit

FOR_A_PERSON = (TradeStatus.PENDING, TradeStatus.NEEDS_ATTENTION)


def waiting_by_agent(visit: Visit) -> dict[int, int]:
    trades = Trade.objects.filter(agent__in=visit.agents, status__in=FOR_A_PERSON)
    return dict(trades.values_list("agent").annotate(Count("pk")))


def _bar(visit: Visit) -> Context:
    suggested = Critique.objects.filter(decision="").values_list("step__investigation__agent", flat=True)
    waiting = Counter(waiting_by_agent(visit)) + Counter(suggested)
    return {
        "agents": [(agent, waiting.get(agent.pk, 0)) for agent in visit.agents],
        "waiting": waiting.get(visit.agent.pk, 0) if visit.chosen else 0,
        "kill_switch": halting.kill_switch(),
        "problems": health.process_problems(),
    }


BAR = Region(
    "bar", "shell/bar.html", _bar, ("agent", "trade", "investigation", "feed.problem"), all_agents=True
)
