"""Starts `dutchbook` by forking a process that has already imported its libraries.

A desk is eight processes, and importing takes each about two seconds. `client.py` stands in for `manage.py`:
the command runs in a fork of `server.py`, with the client's arguments, environment, folder and streams, gets
its signals, and dies with it. The tests of the launcher itself, and of the wheel, start real interpreters.
"""

import atexit
import socket
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

CLIENT = Path(__file__).with_name("client.py")


@cache
def server_address():
    """Start this process's server, which ends when its standard input closes."""
    folder = tempfile.TemporaryDirectory(prefix="dutchbook-fork-")
    address = str(Path(folder.name) / "socket")
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [sys.executable, "-m", "tests.forking.server", str(listener.fileno())],
            cwd=CLIENT.parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,  # Python notes whether it can seek there, and a fork may get a pipe.
            pass_fds=[listener.fileno()],
        )
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    return address
