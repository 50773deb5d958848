import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console
from rich.progress import Progress

from agents.access import permissions
from agents.backtest import comparison, given_relations, report, variants
from agents.backtest.results import HOLDOUT, LATENCY, GivenRelations, Result, Trial
from agents.errors import DutchbookError, NotFound, Refused
from agents.management import base
from agents.management.arguments import amount, duration, percentage
from agents.management.database import desk_exists, ready_database
from agents.management.output import printable
from agents.markets.tape import last_scene, read_tape
from agents.messages.backtests import Backtesting
from agents.models import StoredFeed
from agents.money import dollars, plain
from agents.relations.files import read_relations
from agents.risk import rule_files
from agents.strategy import hiring

_MONEY = {
    "Profit": "profit",
    "Tuned on": "tuning_profit",
    "Held out": "holdout_profit",
    "Realised": "realised_profit",
    "Fees": "fees",
    "Peak locked": "peak_locked",
    "Average locked": "average_locked",
}
_COUNTS = {
    "Proposed": "proposed",
    "Filled": "filled",
    "Expired": "expired",
    "Closed early": "closed_early",
    "Failed legs": "failed_legs",
}


class Command(base.Command):
    help = "Replay a recording, and compare what approval delays or rules would have earned, trade by trade."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("path", metavar="PATH", type=Path, help="a folder that `record` wrote")
        add(
            "--delay",
            type=duration,
            action="append",
            help="how long approval takes (default: 0, 5, 30 and 120, or 5 when comparing rules)",
        )
        add(
            "--rules",
            metavar="FILE",
            type=Path,
            action="append",
            help="CSV or YAML; give it twice to compare (default: the desk's rules)",
        )
        add(
            "--sweep", metavar="FIELD=A,B,C", action="append", help="compare values of one field of the rules"
        )
        add("--holdout", type=percentage, default=HOLDOUT, help="the last part, shown apart (default: 30%%)")
        add("--agent", help="use this agent's own rules too")
        add("--desk-relations", action="store_true", help="follow what the desk has added and distrusted")
        add("--relations", metavar="FILE", type=Path, help="add these, and distrust those marked untrusted")
        add("--bankroll", type=amount, metavar="USD", default=hiring.PAPER_BANKROLL)
        add("--interval", type=duration, default=hiring.INTERVAL, help="between cycles (default: 60)")
        add("--latency", type=duration, default=LATENCY, help="of each order (default: 0.15)")
        add("--trades", action="store_true", help="print every trade and miss, as is done for a lone replay")
        add("--html", metavar="FILE", type=Path, help="the page with charts (default: backtest.html)")

    def handle(self, *args: Any, **options: Any) -> None:
        feed = read_tape(options["path"])[0].feed
        trials, whose = self._trials(options, feed)
        self.stderr.write(printable(f"Replaying {options['path']} under {whose}."), style_func=str)
        with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
            task = bar.add_task("Replaying", total=1)
            results = comparison.run(
                trials, processes=os.cpu_count() or 1, report=lambda share: bar.update(task, completed=share)
            )
        if options["json"]:
            self.emit_json({"feed": feed, "results": results})
        else:
            for result in results if options["trades"] or len(results) == 1 else ():
                self._print_trades(result)
                self._print_misses(result)
            self._print_comparison(results)
            self.stdout.write(printable("\n".join(["", *report.notes(trials[0], feed, results)])))
        if file := options["html"] or (not options["json"] and Path("backtest.html")):
            try:
                file.write_text(report.page(trials[0], feed, whose, results), encoding="utf-8")
            except OSError as error:
                raise DutchbookError(
                    f"Cannot write {file}: {error.strerror}. Choose another --html."
                ) from None
            self.stderr.write(f"The charts and every trade are in {file}.", style_func=str)

    def _trials(self, options: dict[str, Any], feed: str) -> tuple[list[Trial], str]:
        """The trials that the options ask for, and whose rules they follow."""
        if options["holdout"] >= 100:
            raise Refused("--holdout must be below 100%.")
        trial = Trial(
            recording=str(options["path"].resolve()),
            delay=timedelta(0),
            agent=options["agent"] or feed,
            relations=self._relations(options, feed),
            **{name: options[name] for name in ("latency", "interval", "bankroll", "holdout")},
        )
        if files := options["rules"]:
            trials = [replace(trial, rules=(rule_files.read(file),), label=str(file)) for file in files]
            whose = f"the rules in {' and '.join(map(str, files))}"
        elif desk_exists() or options["agent"]:
            with ready_database():
                actor = self.actor(options)
                agent = permissions.get_agent(actor, options["agent"]) if options["agent"] else None
                rules = variants.desk_rules(actor, feed, agent)
            trials = [replace(trial, agent=agent.name if agent else feed, rules=rules)]
            whose = f"the rules of {agent or 'the desk'}"
        else:
            trials, whose = [trial], "the rules of a new desk"
        if sweeps := options["sweep"]:
            if len(trials) > 1 or len(sweeps) > 1:
                raise Refused("Compare one thing at a time: two --rules, or one --sweep.")
            field, _, values = sweeps[0].partition("=")
            trials = variants.sweep(trials[0], field, values)
        return variants.at_delays(trials, options["delay"] or ()), whose

    def _relations(self, options: dict[str, Any], feed: str) -> GivenRelations:
        given = GivenRelations()
        if options["desk_relations"]:
            with ready_database():
                if not (stored := StoredFeed.objects.filter(key=feed).first()):
                    raise NotFound(Backtesting.NO_DESK_RELATIONS(feed=feed))
                given = given_relations.of_desk(stored)
        if file := options["relations"]:
            listed = read_relations(file, last_scene(options["path"]).markets)
            given = replace(
                given,
                added=(*given.added, *(each for each in listed if each.trusted)),
                distrusted=(*given.distrusted, *(each for each in listed if not each.trusted)),
            )
        return given

    def _print_comparison(self, results: Sequence[Result]) -> None:
        figures = (*_MONEY, *_COUNTS, "Missed")
        table = [
            [
                each.label,
                *(dollars(getattr(each, name)) for name in _MONEY.values()),
                *(getattr(each, name) for name in _COUNTS.values()),
                len(each.missed),
            ]
            for each in results
        ]
        self.emit_table(("Replay", *figures), table, right=figures)
        for row in report.rows(results):
            if row.differences:
                causes = [
                    [dollars(each.amount), each.kind, each.title, each.reason] for each in row.differences
                ]
                causes += [[dollars(row.rest), "", "All the others", ""]] if row.rest else []
                title = f"\n{row.result.label} against {results[0].label}: {dollars(row.gain)}"
                columns = ("Difference", "Trade", "Title", "In the replay that made less")
                self.emit_table(columns, causes, title=title, right=["Difference"])

    def _print_trades(self, result: Result) -> None:
        table: list[list[object]] = []
        for trade in result.trades:
            said = f"{trade.kind}, {trade.status}"
            table.append(
                [trade.number, f"{trade.at:%m-%d %H:%M:%S}", said, dollars(trade.profit), trade.title]
            )
            details = [
                f"{'buy' if leg.is_buy else 'sell'} {plain(leg.filled)} of {plain(leg.shares)} {leg.outcome} "
                f"at {plain(leg.limit)}: {leg.question}"
                for leg in trade.legs
            ]
            table += [["", "", "", "", f"  {line}"] for line in (*details, trade.reason) if line]
        if table:
            columns = ("No.", "UTC", "Trade", "Profit", "Title and legs")
            self.emit_table(columns, table, title=f"Trades: {result.label}", right=["No.", "Profit"])
            self.stdout.write("")

    def _print_misses(self, result: Result) -> None:
        table = [
            [f"{miss.at:%m-%d %H:%M:%S}", dollars(miss.worst_case_profit), miss.title, miss.reason]
            for miss in result.missed
        ]
        if table:
            columns = ("UTC", "On offer", "Title", "Why")
            self.emit_table(columns, table, title=f"Missed: {result.label}", right=["On offer"])
            self.stdout.write("")
