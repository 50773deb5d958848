"""The regions that every page has: the agent, what is real, the kill switch, and what is wrong."""

from collections import Counter

from agents.desk.operating import health
from agents.desk.policy import halting
from agents.models import Agent, Critique, Trade, TradeStatus
from dashboard.regions import Context, Region
from dashboard.visits import Visit

FOR_A_PERSON = (TradeStatus.PENDING, TradeStatus.NEEDS_ATTENTION)


def _waiting(agents: list[Agent]) -> Counter[int]:
    trades = Trade.objects.filter(agent__in=agents, status__in=FOR_A_PERSON).values_list("agent", flat=True)
    undecided = Critique.objects.filter(decision="", step__investigation__agent__in=agents)
    return Counter(trades) + Counter(undecided.values_list("step__investigation__agent", flat=True))


def _switcher(visit: Visit) -> Context:
    waiting = _waiting(visit.agents)
    return {"agents": [(agent, waiting[agent.pk]) for agent in visit.agents]}


def _bar(visit: Visit) -> Context:
    waiting = _waiting([visit.agent]).total() if visit.chosen else 0
    return {"waiting": waiting, "kill_switch": halting.kill_switch()}


def _banners(visit: Visit) -> Context:
    return {"kill_switch": halting.kill_switch(), "problems": health.process_problems()}


REGIONS = (
    # It lists every agent, so it follows no trade. The page asks for it when its menu opens.
    Region("switcher", "shell/switcher.html", _switcher, ("agent",), all_agents=True),
    Region("bar", "shell/bar.html", _bar, ("agent", "trade", "investigation")),
    Region("banners", "shell/banners.html", _banners, ("agent", "feed.problem", "desk")),
)
