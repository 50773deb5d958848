import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Q

from agents.access import permissions
from agents.backtest import report, worker
from agents.backtest.results import Trial
from agents.errors import DutchbookError
from agents.management import base
from agents.management.arguments import amount, duration
from agents.management.database import desk_exists, ready_database
from agents.management.output import printable
from agents.markets.tape import read_tape
from agents.risk import rule_files, rules
from agents.strategy import hiring

DELAYS = [timedelta(seconds=seconds) for seconds in (0, 5, 30, 120)]
LATENCY = timedelta(milliseconds=150)


class Command(base.Command):
    help = "Replay a recording under your rules, and see what they would have earned at each approval delay."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("path", metavar="PATH", type=Path, help="a folder that `record` wrote")
        add(
            "--delay",
            type=duration,
            action="append",
            help="how long approval takes (default: 0, 5, 30 and 120)",
        )
        add("--rules", metavar="FILE", type=Path, help="CSV or YAML (default: the desk's rules)")
        add("--agent", help="use this agent's own rules too")
        add("--bankroll", type=amount, metavar="USD", default=hiring.PAPER_BANKROLL)
        add("--interval", type=duration, default=hiring.INTERVAL, help="between cycles (default: 60)")
        add("--latency", type=duration, default=LATENCY, help="of each order (default: 0.15)")
        add("--html", metavar="FILE", type=Path, help="the page with charts (default: backtest.html)")

    def handle(self, *args: Any, **options: Any) -> None:
        feed = read_tape(options["path"])[0].feed
        agent, rules_file, whose = self._rules(options, feed)
        trial = Trial(
            recording=str(options["path"].resolve()),
            delay=timedelta(0),
            agent=agent,
            rules=rules_file,
            **{name: options[name] for name in ("latency", "interval", "bankroll")},
        )
        trials = [replace(trial, delay=delay) for delay in sorted(set(options["delay"] or DELAYS))]
        self.stderr.write(f"Replaying {options['path']} under {whose}.", style_func=str)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(worker.run, trials))

        notes = report.notes(trial, feed, whose, results)
        if options["json"]:
            self.emit_json({"feed": feed, "results": [asdict(result) for result in results]})
        else:
            self.emit_table(report.COLUMNS, report.rows(results), right=report.COLUMNS)
            self.stdout.write(printable("\n".join(["", *notes])))
        if file := options["html"] or (not options["json"] and Path("backtest.html")):
            try:
                file.write_text(report.page(results, notes), encoding="utf-8")
            except OSError as error:
                raise DutchbookError(
                    f"Cannot write {file}: {error.strerror}. Choose another --html."
                ) from None
            self.stderr.write(f"The charts are in {file}.", style_func=str)

    def _rules(self, options: dict[str, Any], feed: str) -> tuple[str, bytes, str]:
        """The name for the trial's agent, a rules file, and whose rules those are."""
        if file := options["rules"]:
            return options["agent"] or feed, rule_files.read(file), f"the rules in {file}"
        if not desk_exists() and not options["agent"]:
            return feed, b"", "the rules of a new desk"
        with ready_database():
            actor = self.actor(options)
            agent = permissions.get_agent(actor, options["agent"]) if options["agent"] else None
            own = rules.visible(actor).filter(
                Q(agent=None) | Q(agent=agent), Q(feed=None) | Q(feed__key=feed)
            )
            text = rule_files.export_yaml(own) if own else ""
        return agent.name if agent else feed, text.encode(), f"the rules of {agent or 'the desk'}"
