"""Stops the desk's processes when `up` is killed before it can do so itself.

This runs as a script of its own, on the standard library alone. `up` writes the id of each process group
that it starts to this script's input, and the kernel closes that pipe however `up` ends.
"""

import os
import signal
import sys
import time

GRACE_SECONDS = 30


def send(group: int, signal_number: int) -> bool:
    """Signal a process group, and say whether it still exists."""
    try:
        os.killpg(group, signal_number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def stop(groups: list[int]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    running = [group for group in groups if send(group, signal.SIGTERM)]
    while running and time.monotonic() < deadline:
        time.sleep(0.05)
        running = [group for group in running if send(group, 0)]
    for group in running:
        send(group, signal.SIGKILL)


def main() -> None:
    started = [line.split() for line in sys.stdin]
    for stage in sorted({stage for stage, _ in started}):
        stop([int(group) for its_stage, group in started if its_stage == stage])


if __name__ == "__main__":
    main()
