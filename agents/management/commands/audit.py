from typing import Any

from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from agents.access import permissions
from agents.errors import DutchbookError
from agents.management import base
from agents.models import Agent
from agents.ops import audit

# How long a trade that is under way is given to finish.
PATIENCE_SECONDS = 10


class Command(base.Command):
    help = "Check the ledger, orders and positions against each other and against the venue."

    def handle(self, *args: Any, **options: Any) -> None:
        audits = {agent: _audit(agent) for agent in permissions.visible_agents(self.actor(options))}
        found = [f"{agent}: {line}" for agent, each in audits.items() for line in each.differences]
        unknown = [
            f"{agent} was not compared with the venue. {each.not_compared}"
            for agent, each in audits.items()
            if each.not_compared
        ]
        if options["json"]:
            names = [agent.name for agent in audits]
            self.emit_json(
                {"ok": not (found or unknown), "agents": names, "differences": found, "not_compared": unknown}
            )
        else:
            self.stdout.write(
                "\n".join(found + unknown) or f"Everything agrees. Agents checked: {len(audits)}."
            )
        if found:
            raise DutchbookError(f"The audit failed. Differences: {len(found)}.")
        if unknown:
            raise DutchbookError(
                f"The audit is incomplete. Agents not compared with the venue: {len(unknown)}."
            )


def _audit(agent: Agent) -> audit.Audit:
    patiently = Retrying(
        retry=retry_if_result(lambda result: result.is_moving),
        wait=wait_fixed(0.5),
        stop=stop_after_delay(PATIENCE_SECONDS),
        retry_error_callback=lambda _: audit.run(agent),
    )
    return patiently(audit.run, agent)
