from typing import Any

from agents.desk import access
from agents.desk.accounting import audit
from agents.errors import DutchbookError
from agents.management import base


class Command(base.Command):
    help = "Check the ledger, orders and positions against each other and against the venue."

    def handle(self, *args: Any, **options: Any) -> None:
        report = {agent: audit.findings(agent) for agent in access.visible_agents(self.actor(options))}
        found = [f"{agent}: {finding}" for agent, findings in report.items() for finding in findings]
        if options["json"]:
            self.emit_json(
                {"ok": not found, "agents": [agent.name for agent in report], "differences": found}
            )
        else:
            self.stdout.write("\n".join(found) or f"Everything agrees. Agents checked: {len(report)}.")
        if found:
            raise DutchbookError(f"The audit failed. Differences: {len(found)}.")
