"""A dead process cannot report itself, so several of the others keep watch, each from a thread of its own."""

import logging
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx
from django.conf import settings
from django.db import DatabaseError, connection, transaction

from agents.desk import events
from agents.desk.operating import alerts, health
from agents.models import Incident

logger = logging.getLogger(__name__)

ROUND_SECONDS = 2
# Counted in rounds, not by the clock, so that a desk that starts or wakes from sleep has time to recover.
ROUNDS_BEFORE_ALARM = 15


class Sentry:
    def __init__(self, own_name: str | None = None) -> None:
        self.own_name = own_name
        self.rounds_seen = Counter[str]()

    def start(self) -> None:
        threading.Thread(target=self._keep_watch, name="sentry", daemon=True).start()

    def look(self) -> None:
        if self.own_name:
            health.beat(self.own_name)
        self.rounds_seen = Counter({problem: self.rounds_seen[problem] + 1 for problem in health.problems()})
        known = set(Incident.objects.values_list("problem", flat=True))
        lasting = {problem for problem, rounds in self.rounds_seen.items() if rounds >= ROUNDS_BEFORE_ALARM}
        for problem in sorted(lasting - known):
            _raise_alarm(problem)
        for problem in sorted(known - self.rounds_seen.keys()):
            _stand_down(problem, all_well=not self.rounds_seen)
        if lasting and not health.is_alive("slow"):
            alerts.send_due()

    def _keep_watch(self) -> None:
        while True:
            try:
                self.look()
            except DatabaseError as error:
                logger.warning("Could not check the desk's health: %s", error)
                connection.close()
            except Exception:
                logger.exception("Checking the desk's health failed")
            time.sleep(ROUND_SECONDS)


def last_words(message: str) -> None:
    """Raise an alarm and send it from here, as no worker is left to."""
    with suppress(DatabaseError):
        events.record(None, "desk.unhealthy", message, level=events.Level.ALARM)
        alerts.send_due()


def call_out() -> None:
    """Tell an outside monitor that all is well. It is the silence that alarms it."""
    if settings.HEARTBEAT_URL and not health.problems():
        try:
            status = httpx.get(settings.HEARTBEAT_URL, timeout=10).status_code
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # Its text may repeat the address, which is a secret.
            logger.warning("The outbound heartbeat failed with %s.", type(error).__name__)
        else:
            if status >= 300:
                logger.warning("The outbound heartbeat was answered with status %s.", status)


@transaction.atomic
def _raise_alarm(problem: str) -> None:
    if Incident.objects.get_or_create(problem=problem)[1]:
        logger.error(problem)
        events.record(None, "desk.unhealthy", problem, level=events.Level.ALARM)


@transaction.atomic
def _stand_down(problem: str, *, all_well: bool) -> None:
    # While another problem lasts, it may only be hiding this one.
    if Incident.objects.filter(problem=problem).delete()[0] and all_well and not Incident.objects.exists():
        events.record(None, "desk.recovered", "Every process and feed is at work again.")
