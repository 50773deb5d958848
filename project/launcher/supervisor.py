"""Runs the desk's processes under supervisord's own loop, which restarts a dead one with back-off."""

import io
import os
import shlex
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from supervisor import events, supervisord
from supervisor.medusa.asyncore_25 import ExitNow
from supervisor.options import ServerOptions
from supervisor.states import SupervisorStates

LIFELINE = Path(__file__).with_name("lifeline.sh")
GRACE_SECONDS = 35
# A child that dies sooner than this waits a second longer before each new start.
STEADY_SECONDS = 30
SLOW_STOP_SECONDS = 5

# With minfds at 3, children inherit the lock on the home, so that no new desk starts before they are gone.
SUPERVISORD = f"[supervisord]\nlogfile={os.devnull}\nlogfile_maxbytes=0\nminfds=3\n"
PROGRAM = f"""
command=sh
autorestart=true
startsecs={STEADY_SECONDS}
startretries={sys.maxsize}
stopwaitsecs={GRACE_SECONDS}
killasgroup=true
stdout_logfile=NONE
stderr_logfile=NONE
stderr_events_enabled=true
"""


@dataclass(frozen=True)
class Child:
    name: str
    label: str
    command: Sequence[str]
    # Beside this process's own variables.
    environment: Mapping[str, str] = field(default_factory=dict)
    # Stopped last, as the others use it while they finish.
    is_service: bool = False
    log: Path | None = None

    def cause_of_death(self, status: int) -> str:
        if status < 0:
            return f"{self.label} was killed by signal {-status} ({signal.strsignal(-status)})."
        return f"{self.label} stopped with status {status}. See {self.log.name if self.log else 'the log'}."


class Supervisor(supervisord.Supervisor):  # type: ignore[misc]
    """Runs the processes until a signal asks for a stop.

    From its creation, a signal asks for a stop. The callbacks run in its loop, so they must not block.
    """

    def __init__(
        self,
        children: Sequence[Child],
        *,
        say: Callable[[str], None],
        on_death: Callable[[Child, int], None],
        on_steady: Callable[[Child], None],
    ) -> None:
        super().__init__(_options_for(children))
        self._children = {child.name: child for child in children}
        self._say, self._on_death, self._on_steady = say, on_death, on_steady
        self._stopping_since: float | None = None
        self._is_slow_to_stop = False
        self._waitpid, self.options.waitpid = self.options.waitpid, self._report_death
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As it is under nohup.
                signal.signal(number, self._stop)

    def run(self) -> None:
        events.subscribe(events.ProcessLogStderrEvent, _pass_on)
        events.subscribe(
            events.ProcessStateRunningEvent, lambda event: self._on_steady(self._of(event.process))
        )
        for group in self.options.process_group_configs:
            self.add_process_group(group)
        with suppress(ExitNow):
            self.runforever()

    def tick(self) -> None:
        waited = time.monotonic() - self._stopping_since if self._stopping_since else 0
        if waited > SLOW_STOP_SECONDS and not self._is_slow_to_stop:
            self._is_slow_to_stop = True
            self._say("Waiting for running tasks to finish. Press Ctrl-C again to stop at once.")

    def _stop(self, *_: object) -> None:
        self.options.mood = SupervisorStates.SHUTDOWN
        self._stopping_since = self._stopping_since or time.monotonic()
        # Earlier signals may be echoes of one Ctrl-C: make, for one, passes on what it receives.
        for pid in list(self.options.pidhistory) if self._is_slow_to_stop else ():
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)

    def _report_death(self) -> tuple[int | None, int | None]:
        """Report a child's death with its exit status, which supervisord's own events leave out."""
        pid, status = self._waitpid()
        if pid in self.options.pidhistory and not self._stopping_since:
            self._on_death(self._of(self.options.pidhistory[pid]), os.waitstatus_to_exitcode(status))
        return pid, status

    def _of(self, process: Any) -> Child:
        return self._children[process.config.name]


def _options_for(children: Sequence[Child]) -> ServerOptions:
    options, by_name = ServerOptions(), {child.name: child for child in children}
    together = ",".join(child.name for child in children if not child.is_service)
    programs = "".join(f"[program:{name}]\npriority=1{PROGRAM}" for name in by_name)
    options.configfile = io.StringIO(
        f"{SUPERVISORD}{programs}[group:desk]\npriority=2\nprograms={together}\n"
    )
    options.realize(args=[])
    options.test = False
    options.make_logger()
    # Set here, where paths and secrets need no escaping.
    for group in options.process_group_configs:
        for config in group.process_configs:
            child = by_name[config.name]
            config.command = shlex.join(["/bin/sh", str(LIFELINE), str(GRACE_SECONDS), *child.command])
            config.environment = dict(child.environment)
    return options


def _pass_on(event: Any) -> None:
    with suppress(OSError):  # A closed terminal must not stop the desk.
        sys.stderr.buffer.write(event.data)
        sys.stderr.buffer.flush()
