"""A real `up` on SQLite with default settings, from this checkout or a release, before the whole venue."""

import json
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.desk.whole_venue.listing import TAG
from benchmarks.desk.whole_venue.process import WholeVenue
from benchmarks.measuring import resident_megabytes
from tests.exchange.relayer import RELAYER_KEY
from tests.running_desk import CHECKOUT, Desk, wait_for
from tests.venues.polymarket.trader import KEY, address_of

DOLLARS = 50_000
# The census's own opportunities are weighed but not traded, and no window is lost for want of cash.
RULES = f"""
from agents.models import Rule
Rule.objects.filter(scope="global").update(max_exposure={DOLLARS})
Rule.objects.create(scope="tag", target="{TAG}", decision="watch")
"""


class DefaultInstall(Desk):
    def __init__(self, folder: Path, venue: WholeVenue, checkout: Path) -> None:
        venue.fund(address_of(), DOLLARS)
        super().__init__(
            folder,
            program=(sys.executable, str(checkout / "manage.py")),
            first_run=True,
            PYTHONPATH=str(checkout),
            POLY_PRIVATE_KEY=KEY,
            POLY_RELAYER_API_KEY=RELAYER_KEY,
            POLY_FUNDER_ADDRESS=address_of(),
            **venue.environment(),
        )
        del self.environment["DJANGO_ALLOW_ASYNC_UNSAFE"]

    def rows(self, query: str) -> list[Any]:
        with closing(sqlite3.connect(self.home / "dutchbook.sqlite3", timeout=30)) as database, database:
            return database.execute(query).fetchall()

    def coverage(self) -> dict[str, Any]:
        [(text,)] = self.rows("SELECT coverage FROM agents_storedfeed")
        return dict(json.loads(text))

    def await_books(self) -> None:
        """Until the catalogue has been read, and the count of books has stopped growing."""
        wait_for(lambda: self.coverage().get("crawl", {}).get("done"), "the catalogue", 1800, pause=1)
        counts = [0]

        def has_settled() -> bool:
            counts.append(self.coverage().get("books", 0))
            return len(counts) > 4 and 0 < counts[-1] <= counts[-4] * 1.001

        wait_for(has_settled, "the books", 1800, pause=5)

    def go_live(self) -> None:
        """Hire a live agent in AUTO, and have the server sign its approvals."""
        needs_alerts = "--without-alerts" in self.command("wallet", "go-live", "--help").stdout
        options = ("--approval", DOLLARS, "--confirm", "real money", *["--without-alerts"] * needs_alerts)
        self.command("wallet", "go-live", "live", "--allocation", DOLLARS, *options)
        asked = "SELECT id FROM agents_walletrequest WHERE kind = 'approve'"
        [(request,)] = wait_for(lambda: self.rows(asked), "the request for approvals")
        self.command("wallet", "sign", request)
        ready = "SELECT id FROM agents_agent WHERE funds = 'live' AND lifecycle = 'running'"
        wait_for(lambda: self.rows(f"{ready} AND wallet_problem = ''"), "the live agent")
        self.command("shell", "-c", RULES)
        self.command("agents", "mode", "live", "auto")

    def megabytes(self) -> float:
        """Of `up` and all that descends from it."""
        pids = [self.process.pid]
        for pid in pids:
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                pids += map(int, children.read_text().split())
        return resident_megabytes(*pids)


@contextmanager
def default_install(venue: WholeVenue, release: str = "") -> Iterator[DefaultInstall]:
    """Started, with a paper agent in MANUAL. The desk's log goes to standard error at the end."""
    with TemporaryDirectory() as name, redirect_stdout(sys.stderr):
        folder, checkout = Path(name), CHECKOUT
        if release:
            (checkout := folder / release).mkdir()
            files = subprocess.check_output(["git", "archive", release], cwd=CHECKOUT)
            subprocess.run(["tar", "-x"], input=files, cwd=checkout, check=True)
        with DefaultInstall(folder, venue, checkout) as desk:
            yield desk.start("--feed", "polymarket", "--mode", "manual")
