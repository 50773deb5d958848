"""The regions that every page has: the agent, what is real, the kill switch, and what is wrong."""

from agents.ops import health
from dashboard.regions import Context, Region
from dashboard.visits import Visit


def _switcher(visit: Visit) -> Context:
    return {"agents": [(agent, visit.waiting[agent.pk]) for agent in visit.agents]}


def _bar(visit: Visit) -> Context:
    return {"waiting": visit.waiting[visit.agent.pk] if visit.chosen else 0}


def _banners(visit: Visit) -> Context:
    return {"problems": [problem.summary for problem in health.process_problems()]}


REGIONS = (
    # It lists every agent, so it follows no trade. The page asks for it when its menu opens.
    Region("switcher", "shell/switcher.html", _switcher, ("agent",), all_agents=True),
    Region("bar", "shell/bar.html", _bar, ("agent", "trade", "investigation")),
    Region("banners", "shell/banners.html", _banners, ("agent", "feed.problem", "desk")),
)
