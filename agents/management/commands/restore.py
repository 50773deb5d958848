from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agents.management import base
from agents.management.database import database_errors_explained
from agents.ops.backups.restoring import restore


class Command(base.Command):
    help = "Put a backup in the database's place, keep a copy of what it replaces, and halt the desk."
    needs_database = False  # It may be missing, damaged, or of another version.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("backup", type=Path, help="a file that `backup` made")

    def handle(self, *args: Any, **options: Any) -> None:
        with database_errors_explained():
            kept = restore(options["backup"])
        if options["json"]:
            self.emit_json({"restored": str(options["backup"]), "replaced": kept and str(kept)})
            return
        self.stdout.write(f"Restored {options['backup']}.")
        if kept:
            self.stdout.write(f"The database that it replaced is kept as {kept}")
        self.stdout.write(
            "The desk is halted, and sends nothing for the trades that were unfinished in the backup.\n"
            "Once it runs, look at `dutchbook audit`, and then `dutchbook agents resume`."
        )
