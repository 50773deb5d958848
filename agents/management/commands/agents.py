from decimal import Decimal
from typing import Any

from django.core.management.base import CommandError

from agents import reports
from agents.access import permissions
from agents.execution import kill_switch
from agents.management import base
from agents.management.arguments import amount, duration
from agents.management.base import Options, argument, verb
from agents.management.database import DatabaseUnusable
from agents.models import Agent
from agents.money import dollars
from agents.ops import health
from agents.risk import halt_notes, halts
from agents.strategy import hiring, schedule

AGENT = argument("agent", nargs="?", help="a name or an id; not needed while you have only one agent")
ONE_OR_ALL = argument("agent", nargs="?", help="a name or an id (default: the whole desk)")


class Command(base.Command):
    help = "List, hire, fire, run and halt agents."

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            if options["verb"] != "halt" or not isinstance(error.__cause__, DatabaseUnusable):
                raise
            if options["agent"]:
                raise CommandError(
                    f"{error}\n`agents halt` with no name still halts the whole desk."
                ) from error
            self.needs_database = False
            return super().execute(*args, **options, outage=error)

    def _halt_without_database(self, options: Options) -> None:
        """Halt with no role check: whoever can write to the home could stop the desk anyway."""
        halt_notes.write(text := kill_switch.wording("a shell on the server", options["reason"]))
        self.stderr.write(str(options["outage"]))
        if options["json"]:
            self.emit_json({"halted": text})
        else:
            self.stdout.write("The desk is halted, and stays so when the database is back.")

    @verb("list", "Show your agents and their metrics.")
    def list_(self, options: Options) -> None:
        agents = [reports.agent(agent) for agent in permissions.visible_agents(self.actor(options))]
        if options["json"]:
            self.emit_json(agents)
            return
        rows = (
            [
                *(each[name] for name in ("id", "name", "feed", "funds", "mode")),
                f"{each['lifecycle']}. {each['halted'] or each['lifecycle_reason']}".rstrip(". "),
                each["metrics"]["cycles"],
                *(dollars(Decimal(each["metrics"][name])) for name in ("portfolio_value", "total_profit")),
            ]
            for each in agents
        )
        figures = ["Cycles", "Portfolio", "Profit"]
        self.emit_table(["Id", "Name", "Feed", "Funds", "Mode", "State", *figures], rows, right=figures)

    @verb(
        "hire",
        "Hire a paper agent, or start a fired one again.",
        argument("name"),
        argument("--feed", help="demo (the default), polymarket, or the folder of a recording"),
        argument("--mode", choices=Agent.Mode.values),
        argument("--interval", type=duration, metavar="SECONDS"),
        argument("--bankroll", type=amount, metavar="USD"),
    )
    def hire(self, options: Options) -> None:
        actor = self.actor(options)
        settings = {"mode": options["mode"], "interval": options["interval"]}
        agent = permissions.visible_agents(actor).filter(name=options["name"]).first()
        if agent and not (options["feed"] or options["bankroll"]):
            hiring.rehire(actor, agent)
            hiring.adjust(actor, agent, **settings)
        else:
            feed = options["feed"] or "demo"
            agent = hiring.hire(actor, options["name"], feed, capital=options["bankroll"], **settings)
        later = "" if health.is_alive("cycles") else " It stays disabled until the desk is running."
        self._done(options, agent, f"Hired {agent}.{later}")

    @verb("fire", "Stop an agent. Its waiting trades are canceled, and its positions stay.", AGENT)
    def fire(self, options: Options) -> None:
        hiring.fire(self.actor(options), agent := self._agent(options))
        self._done(options, agent, f"{agent} is stopping.")

    @verb("cycle", "Ask for a cycle now.", AGENT)
    def cycle(self, options: Options) -> None:
        schedule.run_now(self.actor(options), agent := self._agent(options))
        self._done(options, agent, f"Asked {agent} for a cycle.")

    @verb("sync", "Ask an agent to value its positions and publish its state.", AGENT)
    def sync(self, options: Options) -> None:
        schedule.sync(self.actor(options), agent := self._agent(options))
        self._done(options, agent, f"Asked {agent} to sync.")

    @verb("mode", "Change an agent's mode.", AGENT, argument("mode", choices=Agent.Mode.values))
    def mode(self, options: Options) -> None:
        agent = hiring.adjust(self.actor(options), self._agent(options), mode=options["mode"])
        self._done(options, agent, f"{agent} is in {agent.mode} mode.")

    @verb("halt", "Stop every automatic order.", ONE_OR_ALL, argument("--reason", default=""))
    def halt(self, options: Options) -> None:
        if "outage" in options:
            self._halt_without_database(options)
            return
        agent = self._agent(options) if options["agent"] else None
        kill_switch.halt(self.actor(options), agent, options["reason"])
        self._done(options, agent, f"{agent or 'The desk'} is halted.")

    @verb("resume", "Lift a halt.", ONE_OR_ALL)
    def resume(self, options: Options) -> None:
        actor = self.actor(options)
        agent = self._agent(options) if options["agent"] else None
        kill_switch.resume(actor, agent)
        still = [
            f"{each} is still halted: {why}"
            for each in permissions.visible_agents(actor)
            if (why := halts.why_halted(each))
        ]
        self._done(options, agent, "\n".join([f"{agent or 'The desk'} is resumed.", *still]))

    def _agent(self, options: Options) -> Agent:
        return permissions.get_agent(self.actor(options), options["agent"])

    def _done(self, options: Options, agent: Agent | None, message: str) -> None:
        if not options["json"]:
            self.stdout.write(message)
        elif agent:
            agent.refresh_from_db()
            self.emit_json(reports.agent(agent))
        else:
            self.emit_json({"halted": halts.why_desk_halted()})
