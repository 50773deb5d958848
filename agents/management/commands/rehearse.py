from typing import Any

from django.core.management.base import CommandParser

from agents import messages
from agents.access import permissions
from agents.management import base
from agents.models import Trouble
from agents.research import rehearsals


class Command(base.Command):
    help = "Have the demo fail a leg, lose a reply or dispute a result, for a paper agent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("trouble", choices=[*Trouble.values, "stop"])
        parser.add_argument(
            "agent", nargs="?", help="a name or an id; not needed while you have only one agent"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        actor = self.actor(options)
        agent = permissions.get_agent(actor, options["agent"])
        if options["trouble"] == "stop":
            rehearsals.stop(actor, agent)
            said = "The rehearsal is over."
        else:
            said = messages.in_english(rehearsals.start(actor, agent, Trouble(options["trouble"])))
        if options["json"]:
            latest = agent.rehearsals.latest("pk")
            self.emit_json({"agent": agent.name, "trouble": latest.trouble, "stage": latest.stage})
        else:
            self.stdout.write(said)
