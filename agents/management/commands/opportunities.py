from decimal import Decimal

from agents.access import permissions
from agents.management import base
from agents.management.base import Options, argument, verb
from agents.money import at_least
from agents.reports.markets import OpportunityReport, opportunities_of


class Command(base.Command):
    help = "Look at the groups whose prices are out of line."

    @verb(
        "list",
        "Show the open opportunities, the most profitable first, and what the agent made of each.",
        argument("--all", action="store_true", help="ended ones too, oldest first"),
        argument("--agent", help="a name or an id"),
    )
    def list_(self, options: Options) -> None:
        found = opportunities_of(permissions.named_or_all(self.actor(options), options["agent"]))
        found = (
            found.order_by("pk") if options["all"] else found.filter(closed_at=None).order_by("-profit", "pk")
        )
        report = OpportunityReport()
        reports = [report.to_representation(each) for each in found.iterator(chunk_size=500)]
        if options["json"]:
            self.emit_json(reports)
            return
        rows = (
            [
                *(each["id"], "ended" if each["closed_at"] else "open", each["title"]),
                *(each[name] and at_least(Decimal(each[name])) for name in ("worst_case_profit", "net_edge")),
                each["reason"],
            ]
            for each in reports
        )
        figures = ["Worst-case profit", "Net edge"]
        self.emit_table(["Id", "Status", "Title", *figures, "Reason"], rows, right=figures)
