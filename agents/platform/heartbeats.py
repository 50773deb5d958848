"""Lets a process record that it is alive."""

from agents.models import Heartbeat
from agents.platform import clock


def beat(name: str) -> None:
    if not Heartbeat.objects.filter(name=name).update(seen_at=clock.now()):
        Heartbeat.objects.get_or_create(name=name, defaults={"seen_at": clock.now()})
