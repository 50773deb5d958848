from typing import Any

from agents.management import base


class Command(base.Command):
    help = (
        "Follow the catalogue and books of every feed that has an agent. `up` runs this for you. "
        "Several divide the groups among themselves."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        from agents.marketdata.watcher import processes

        processes.run()
