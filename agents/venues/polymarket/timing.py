from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Timing:
    """How the market stream spends its time, in seconds."""

    ping: float = 10
    # A socket is given up after this long without any frame, or without a snapshot that is owed.
    silence: float = 30
    snapshot: float = 10
    # A socket vouches for its books for this long after sending one, unless a pong is this late.
    vouch: float = 5
    pong: float = 2
    # One that has sent no book for this long is asked for a snapshot, to see that it still can.
    quiet: float = 30
    # The first wait before connecting again. It doubles with each failure.
    reconnect: float = 1
    # Between two reads by REST, and between two that only check the sockets.
    pause: float = 0.25
    audit: float = 1
    # At least between two reads of the same book.
    lap: float = 10
    lap_without_socket: float = 2
    # The feed counts as down once REST has failed for this long.
    outage: float = 15
    # How often each socket is looked after.
    glance: float = 1
