import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import IO, Self

from agents.errors import DutchbookError
from project.environment import environment_without_wallet
from project.launcher import lifeline

POLL_SECONDS = 0.1


class Stage(IntEnum):
    """When a child is stopped. Redis goes last, as the others use it while they finish."""

    FIRST = 1
    LAST = 2


class StopRequested(Exception):
    pass


@dataclass(frozen=True)
class Child:
    name: str
    process: subprocess.Popen[bytes]
    stage: Stage
    log: Path | None

    def cause_of_death(self) -> str:
        status = self.process.returncode
        if status < 0:
            return f"The {self.name} was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"The {self.name} stopped with status {status} (see {self.log or 'its output above'})"


class Supervisor:
    """Runs children until one dies or a signal arrives, then stops them all.

    Each child has a session of its own, so Ctrl-C reaches only this process, which stops them in order.
    """

    def __init__(self, *, lock: IO[str], say: Callable[[str], None]) -> None:
        self._say = say
        self._children: list[Child] = []
        self._signals = 0
        # The lifeline shares the lock, so that no new desk starts while it is still stopping this one.
        self._lifeline = subprocess.Popen(
            [sys.executable, "-I", "-S", lifeline.__file__],
            env=environment_without_wallet(),
            stdin=subprocess.PIPE,
            pass_fds=[lock.fileno()],
            start_new_session=True,
            text=True,
        )

    def __enter__(self) -> Self:
        signal.signal(signal.SIGINT, self._count_signal)
        signal.signal(signal.SIGTERM, self._count_signal)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
            signal.signal(signal.SIGHUP, self._count_signal)
        return self

    def __exit__(self, *exception: object) -> None:
        for stage in Stage:
            self._stop([child for child in self._children if child.stage == stage])
        self._lifeline.kill()
        self._lifeline.communicate()

    def start(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        *,
        stage: Stage = Stage.FIRST,
        log: Path | None = None,
    ) -> None:
        """Its errors go to our terminal. Its chatter goes to `log`, or nowhere."""
        self.check()
        with open(log or os.devnull, "w") as output:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, start_new_session=True
            )
        print(stage, process.pid, file=self._lifeline.stdin, flush=True)
        self._children.append(Child(name, process, stage, log))

    def check(self) -> None:
        if self._signals:
            raise StopRequested
        for child in self._children:
            if child.process.poll() is not None:
                raise DutchbookError(
                    f"{child.cause_of_death()}, so the whole desk was stopped. "
                    "Start it again to carry on where it left off."
                )

    def wait_until(self, condition: Callable[[], bool], *, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.check()
            if condition():
                return True
            time.sleep(POLL_SECONDS)
        return False

    def watch(self) -> None:
        while True:
            self.check()
            time.sleep(POLL_SECONDS)

    def _count_signal(self, *_: object) -> None:
        self._signals += 1

    def _stop(self, children: list[Child]) -> None:
        for child in children:
            child.process.terminate()
        if busy := self._outlasting(children, seconds=5):
            names = " and the ".join(child.name for child in busy)
            self._say(f"Waiting for the {names} to finish. Press Ctrl-C again to stop at once.")
            # Signals so far may be echoes of one Ctrl-C: make, for one, passes on what it receives.
            busy = self._outlasting(busy, seconds=lifeline.GRACE_SECONDS, impatience=self._signals + 1)
        for child in busy:
            lifeline.send(child.process.pid, signal.SIGKILL)
            child.process.wait()

    def _outlasting(
        self, children: list[Child], *, seconds: float, impatience: int | None = None
    ) -> list[Child]:
        deadline = time.monotonic() + seconds
        while running := [child for child in children if child.process.poll() is None]:
            if time.monotonic() > deadline or (impatience and self._signals >= impatience):
                break
            time.sleep(POLL_SECONDS / 2)
        return running
