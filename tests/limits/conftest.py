import resource
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest


@pytest.fixture
def capped():
    """Fails a block that takes more CPU time or more new memory than this. The caps are generous."""

    @contextmanager
    def cap(seconds=20, megabytes=400):
        limits = resource.getrlimit(resource.RLIMIT_AS)
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        handler = signal.signal(signal.SIGPROF, lambda *_: pytest.fail(f"It took over {seconds} s of CPU."))
        resource.setrlimit(resource.RLIMIT_AS, (in_use + megabytes * 2**20, limits[1]))
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            resource.setrlimit(resource.RLIMIT_AS, limits)
            signal.signal(signal.SIGPROF, handler)

    if not Path("/proc/self/statm").exists():
        pytest.skip("capping memory needs Linux")
    return cap
