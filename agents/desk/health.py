from datetime import timedelta

from agents.desk import clock
from agents.models import Heartbeat

SILENCE = timedelta(seconds=30)
# The workers beat when beat's sweeps reach them, so each of those two also vouches for beat.
PROCESSES = {
    "watcher": "The watcher",
    "cycles": "Beat or the cycles worker",
    "orders": "Beat or the orders worker",
}


def beat(name: str) -> None:
    if not Heartbeat.objects.filter(name=name).update(seen_at=clock.now()):
        Heartbeat.objects.get_or_create(name=name, defaults={"seen_at": clock.now()})


def forget() -> None:
    """Drop the last run's heartbeats, so that a desk that is starting does not look ready."""
    Heartbeat.objects.all().delete()


def is_alive(name: str) -> bool:
    return Heartbeat.objects.filter(name=name, seen_at__gt=clock.now() - SILENCE).exists()


def problems() -> list[str]:
    alive = set(Heartbeat.objects.filter(seen_at__gt=clock.now() - SILENCE).values_list("name", flat=True))
    return [f"{who} is not running." for name, who in PROCESSES.items() if name not in alive]
