from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from typing import Any

from django.core.management.base import CommandParser

from agents.management import base
from agents.management.progress import Progress
from agents.management.recordings import add_path, counted, loading, report_skipped
from agents.markets.market import Market
from agents.markets.recording import read_markets
from agents.relations.checking import CheckReport, check, without_contradicted_templates
from agents.relations.discovery import discover
from agents.relations.files import relation_to_json
from agents.relations.relation import Relation

OUTCOMES_SHOWN = 4


class Command(base.Command):
    help = "List the relations among a recording's markets, closed ones too."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_path(parser)
        parser.add_argument(
            "--check", action="store_true", help="list only those that the results contradict"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        progress = Progress(self.stderr)
        with loading(progress):
            listing = read_markets(options["path"], lambda part: progress.show(f"Reading {part.name}"))
        report_skipped(progress, listing.skipped)
        markets = {market.id: market for market in listing.markets}
        with progress.stage("relate", f"Relating {counted(len(markets), 'market')}"):
            relations = without_contradicted_templates(discover(listing.markets), markets)
        report = check(relations, markets) if options["check"] else None

        if options["json"]:
            found = _check_json(report) if report else {"relations": list(map(relation_to_json, relations))}
            self.emit_json(found | {"markets": len(markets), "skipped": len(listing.skipped)})
        elif report:
            self._print_check(report, markets)
        else:
            self._print_relations(relations, markets)

    def _print_relations(self, relations: Sequence[Relation], markets: Mapping[str, Market]) -> None:
        if relations:
            self.emit_table(["Kind", "Outcomes", "Basis", "Reason"], map(_relation_row, relations))
            self.stdout.write("")
        kinds = Counter(relation.kind for relation in relations).most_common()
        by_kind = ", ".join(f"{count:,} {kind}" for kind, count in kinds)
        total = f"{counted(len(relations), 'relation')} among {counted(len(markets), 'market')}"
        verified = f"{sum(relation.verified for relation in relations):,} verified"
        self.stdout.write(f"{total}: {by_kind}. {verified}." if relations else f"{total}.")

    def _print_check(self, report: CheckReport, markets: Mapping[str, Market]) -> None:
        for relation in report.contradicted:
            self.emit_table(
                ["Outcome", "Question", "Settled"],
                [
                    [outcome, markets[outcome.market].question, markets[outcome.market].result or "-"]
                    for outcome in relation.outcomes
                ],
                title=f"Contradicted ({relation.kind}): {relation.reason}",
            )
            self.stdout.write("")
        if report.tested:
            self.emit_table(
                ["Reader", "Tested", "Could contradict", "Contradicted"],
                [[reader or "(venue)", *astuple(score)] for reader, score in report.by_reader.items()],
            )
            self.stdout.write("")
        self.stdout.write(
            f"Tested {counted(report.tested, 'trusted relation')} against the results: "
            f"{len(report.contradicted):,} contradicted."
        )
        if report.excused:
            self.stdout.write(
                f"{len(report.excused):,} more broke only by a cancellation that they declared."
            )
        if not report.tested:
            self.stdout.write("A relation is tested once two of its markets have settled YES or NO.")


def _check_json(report: CheckReport) -> dict[str, Any]:
    return {
        "relations": list(map(relation_to_json, report.contradicted)),
        "tested": report.tested,
        "could_contradict": report.total.could_contradict,
        "readers": [{"reader": reader, **asdict(score)} for reader, score in report.by_reader.items()],
        "excused": list(map(relation_to_json, report.excused)),
    }


def _relation_row(relation: Relation) -> list[str]:
    outcomes = " ".join(map(str, relation.outcomes[:OUTCOMES_SHOWN]))
    if len(relation.outcomes) > OUTCOMES_SHOWN:
        outcomes += f" +{len(relation.outcomes) - OUTCOMES_SHOWN}"
    basis = relation.basis if relation.verified else f"{relation.basis} (not verified)"
    warning = " A cancellation can break it." if relation.cancellation_differs else ""
    return [relation.kind, outcomes, basis, relation.reason + warning]
