from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Timing:
    """How the market stream spends its time, in seconds."""

    ping: float = 10
    # A socket is given up after this long without any frame, or without a snapshot that is owed.
    silence: float = 30
    snapshot: float = 10
    # The first wait before connecting again. It doubles with each failure.
    reconnect: float = 1
    # Between two reads by REST, and at least between two of the same book.
    pause: float = 0.25
    lap: float = 10
    lap_without_socket: float = 2
    # The feed counts as down once REST has failed for this long.
    outage: float = 15
    # How often a waiting thread looks for new work.
    glance: float = 0.25
