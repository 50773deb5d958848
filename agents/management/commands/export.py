import io
import sys
from argparse import ArgumentParser
from typing import Any

from agents.access import permissions
from agents.management import base
from agents.portfolio import exports


class Command(base.Command):
    help = "Print fills, trades, the ledger or realised gains by lot as CSV."
    prints_json = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=list(exports.EXPORTS))
        parser.add_argument("--year", metavar="N", help="one calendar year, in UTC")
        parser.add_argument("--month", metavar="YYYY-MM", help="one month, in UTC")
        parser.add_argument("--agent", help="a name or an id (default: all of yours)")

    def handle(self, *args: Any, **options: Any) -> None:
        period = exports.Period.named(options["year"], options["month"])
        agents = permissions.named_or_all(self.actor(options), options["agent"])
        chunks = exports.csv_chunks(options["name"], agents, period)
        if isinstance(sys.stdout, io.TextIOWrapper):
            # This is a file, so the terminal's encoding and line endings must not change it.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for chunk in chunks:
            self.stdout.write(chunk, ending="")
