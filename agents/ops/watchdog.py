"""Checks the desk's health from threads in several processes, as a dead one cannot report itself."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable

import httpx
from django.conf import settings
from django.db import Error, connection

from agents.execution import kill_switch
from agents.ops import health, incidents
from agents.ops.alerts import sending
from agents.ops.health import Problem
from agents.platform import database, heartbeats

logger = logging.getLogger(__name__)

ROUND_SECONDS = 2
# Counted in rounds, not by the clock, so that a desk that starts or wakes from sleep has time to recover.
ROUNDS_BEFORE_ALARM = 15
ROUNDS_BEFORE_OUTAGE_ALARM = 8


class Watchdog:
    def __init__(self, own_name: str | None = None, *, each_round: Callable[[], None] | None = None) -> None:
        self.own_name = own_name
        self.each_round = each_round
        self.rounds_seen = Counter[str]()
        self.outage = incidents.Outage()

    def start(self) -> None:
        threading.Thread(target=self._keep_watch, name="watchdog", daemon=True).start()

    def look(self) -> None:
        found = self._write_state() or health.problems()
        self.rounds_seen = Counter({each.key: self.rounds_seen[each.key] + 1 for each in found})
        if health.is_database_down(found):
            connection.close()
            if self.rounds_seen[health.DATABASE] % ROUNDS_BEFORE_OUTAGE_ALARM == 0:
                self.outage.alert(found[0])
            return
        self.outage.end()
        lasting = [each for each in found if self.rounds_seen[each.key] >= ROUNDS_BEFORE_ALARM]
        for problem in lasting:
            incidents.raise_alarm(problem)
        incidents.resolve_all(but=self.rounds_seen.keys())
        if lasting and not health.is_alive("slow"):
            sending.send_due()

    def _write_state(self) -> list[Problem]:
        try:
            with database.impatient():
                if self.each_round:
                    self.each_round()
                kill_switch.store_noted_halts()
                self.outage.remember_channels()
                if self.own_name:
                    heartbeats.beat(self.own_name)
        except Error as error:
            return [Problem(health.DATABASE, database.cause(error))]
        return []

    def _keep_watch(self) -> None:
        while True:
            try:
                self.look()
            except Error as error:
                logger.warning("Could not check the desk's health: %s", error)
                connection.close()
            except Exception:
                logger.exception("Checking the desk's health failed")
            time.sleep(ROUND_SECONDS)


def ping_monitor() -> None:
    """Ping the outside monitor if all is well. It alarms when the pings stop."""
    if settings.HEARTBEAT_URL and not health.problems():
        try:
            status = httpx.get(settings.HEARTBEAT_URL, timeout=10).status_code
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # Its text may repeat the address, which is a secret.
            logger.warning("The outbound heartbeat failed with %s.", type(error).__name__)
        else:
            if status >= 300:
                logger.warning("The outbound heartbeat was answered with status %s.", status)
