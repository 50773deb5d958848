from typing import Any

from agents.management import base
from agents.management.database import database_errors_explained
from project.environment import home
from project.launcher.first_run import create_first_admin
from project.launcher.upgrading import upgrade


class Command(base.Command):
    help = "Set up the database, or back it up and bring it up to date. `up` does this for you."
    needs_database = False
    prints_json = False

    def handle(self, *args: Any, **options: Any) -> None:
        with database_errors_explained():
            upgrade(home, self.stdout.write)
            create_first_admin(self.stdout.write)
        self.stdout.write("The database is up to date.")
