"""The regions on every page: the agent switcher, its feed and funds, the kill switch and banners."""

from agents.ops import health
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState


def _switcher(view: ViewState) -> Context:
    return {"agents": [(agent, view.waiting[agent.pk]) for agent in view.agents]}


def _bar(view: ViewState) -> Context:
    return {"waiting": view.waiting[view.agent.pk] if view.chosen else 0}


def _banners(view: ViewState) -> Context:
    return {"problems": [problem.summary for problem in health.process_problems()]}


REGIONS = (
    # It lists every agent, so it follows no trade. The page asks for it when its menu opens.
    Region("switcher", "shell/switcher.html", _switcher, ("agent",), all_agents=True),
    Region("bar", "shell/bar.html", _bar, ("agent", "trade", "investigation")),
    Region("banners", "shell/banners.html", _banners, ("agent", "feed.problem", "desk")),
)
