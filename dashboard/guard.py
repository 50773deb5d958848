"""The loop guard's panel on the Agent page."""

from agents.models import Attempt
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

MOST_ATTEMPTS = 6


def _attempts(view: ViewState) -> Context:
    judged = Attempt.objects.filter(guard__agent=view.agent).exclude(action="")
    return {"attempts": list(judged.select_related("trade").order_by("-pk")[:MOST_ATTEMPTS])}


REGION = Region("guard", "agent/guard.html", _attempts, ("guard", "agent"))
