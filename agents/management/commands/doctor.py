from typing import Any

from agents.errors import DutchbookError
from agents.management import base
from agents.ops import doctor


class Command(base.Command):
    help = "Check the wallet, its key and approvals, and the chat bot, and say how to fix what fails."

    def handle(self, *args: Any, **options: Any) -> None:
        findings = []
        for finding in doctor.examine(self.actor(options)):
            findings.append(finding)
            if not options["json"]:
                self.stdout.write(finding.as_text())
        failed = [finding.check for finding in findings if finding.status == "failed"]
        if options["json"]:
            self.emit_json({"ok": not failed, "checks": findings})
        if failed:
            raise DutchbookError(f"The desk is not ready for live funds. Failed: {', '.join(failed)}.")
