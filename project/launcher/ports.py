import errno
import socket
from argparse import ArgumentTypeError

from agents.errors import DutchbookError

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000


def port_number(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def require_free(port: int, host: str = LOOPBACK) -> None:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        problem = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be opened: {error}"
        raise DutchbookError(
            f'Port {port} {problem}. Choose another with --port N (or make up ARGS="--port N").'
        ) from error
