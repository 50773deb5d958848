from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agents.access import permissions
from agents.access.permissions import Role
from agents.management import base
from agents.ops.backups import files


class Command(base.Command):
    help = "Copy the database, while the desk runs or not. The copy holds no wallet key."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, help="where to put it (default: with the others)")

    def handle(self, *args: Any, **options: Any) -> None:
        permissions.require_role(self.actor(options), Role.ADMIN, "back up the desk")
        path = files.take("manual", options["folder"]).resolve()
        if options["json"]:
            self.emit_json({"path": str(path)})
        else:
            self.stdout.write(f"Backed up to {path}")
