from argparse import ArgumentTypeError
from typing import Any

from django.core.management.base import CommandParser

from agents.management import base
from agents.management.panel import add_panel_options, load_markets, market_ids, panel_for, pick
from agents.management.progress import Progress
from agents.management.recordings import add_path, counted
from agents.panel.findings import Finding, Report
from agents.panel.state import Verdict


class Command(base.Command):
    help = "Have the panel look for markets whose rules are the odd ones out."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_path(parser)
        parser.add_argument(
            "--markets", metavar="ID,ID,...", type=_distinct_ids, required=True, help="the markets to compare"
        )
        add_panel_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from agents.panel.review import review

        progress, panel = Progress(self.stderr), panel_for(options)
        markets = load_markets(options["path"], progress)
        named = pick(markets, options["markets"], options["path"])
        with progress.stage("review", f"Reviewing {counted(len(named), 'market')}"):
            report = review(panel, named, markets)
        for notice in report.fallbacks:
            progress.note(notice)
        if options["json"]:
            self.emit_json(_report_json(report))
        else:
            self._print(report)

    def _print(self, report: Report) -> None:
        if report.findings:
            rows = (
                [each.market, each.question, "eliminated" if each.eliminated else "tied", each.reason]
                for each in report.findings
            )
            self.emit_table(["Market", "Question", "Result", "Its words against the others'"], rows)
            self.stdout.write("")
        meanings = {
            Verdict.SOUND: "no market's rules stand out.",
            Verdict.NOT_COMPARED: "they state no term that can be compared. Read their rules yourself.",
            Verdict.UNSOUND: f"{counted(len(report.eliminated), 'market')} eliminated.",
            Verdict.UNDECIDED: "the panel could not settle it. Read these rules yourself.",
        }
        self.stdout.write(f"{report.verdict.replace('_', ' ').capitalize()}: {meanings[report.verdict]}")


def _distinct_ids(text: str) -> list[str]:
    """Refuse a repeated id, which is most likely a slip for another market."""
    given, ids = text.replace(",", " ").split(), market_ids(text)
    if repeated := [key for key in ids if given.count(key) > 1]:
        raise ArgumentTypeError(f"{', '.join(repeated)} is named more than once. Name each market once.")
    return ids


def _report_json(report: Report) -> dict[str, Any]:
    return {
        "verdict": report.verdict,
        "eliminated": report.eliminated,
        "findings": list(map(_finding_json, report.findings)),
        "fallbacks": report.fallbacks,
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    return {
        "market": finding.market,
        "eliminated": finding.eliminated,
        "against": finding.against,
        "reason": finding.reason,
        "differences": [
            {"term": each.term, "words": each.words, "theirs": each.theirs} for each in finding.differences
        ],
    }
