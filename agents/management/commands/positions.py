from agents.access import permissions
from agents.management import base
from agents.management.base import Options, argument, verb
from agents.money import dollars
from agents.reports.trades import PositionReport, cost_of, positions_of, warning_of


class Command(base.Command):
    help = "Look at the baskets that are held."

    @verb(
        "list",
        "Show the open positions.",
        argument("--all", action="store_true", help="ended ones too"),
        argument("--agent", help="a name or an id"),
    )
    def list_(self, options: Options) -> None:
        positions = positions_of(permissions.named_or_all(self.actor(options), options["agent"]))
        positions = (
            positions.order_by("pk") if options["all"] else positions.filter(closed_at=None).order_by("pk")
        )
        if options["json"]:
            report = PositionReport()
            self.emit_json([report.to_representation(each) for each in positions.iterator(chunk_size=500)])
            return
        rows = (
            [
                *(each.pk, each.agent, "ended" if each.closed_at else "open", each.title),
                *map(dollars, (cost_of(each), each.value, each.realised)),
                warning_of(each),
            ]
            for each in positions.iterator(chunk_size=500)
        )
        figures = ["Cost", "Value", "Realised profit"]
        self.emit_table(["Id", "Agent", "Status", "Title", *figures, "Warning"], rows, right=figures)
