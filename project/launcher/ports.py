import errno
import socket
from argparse import ArgumentTypeError
from ipaddress import ip_address

from agents.errors import DutchbookError

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000


def port_number(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def host_address(text: str) -> str:
    try:
        return LOOPBACK if text == "localhost" else str(ip_address(text.strip("[]")))
    except ValueError:
        raise ArgumentTypeError(
            f"give one of this machine's IP addresses, not {text!r}. A name goes in DUTCHBOOK_URL"
        ) from None


def reachable(host: str) -> str:
    """Where this machine finds a server that listens on `host`."""
    return {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def address(host: str, port: int) -> str:
    return f"http://{in_url(reachable(host))}:{port}"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def require_free(port: int, host: str = LOOPBACK) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise DutchbookError(
                f"{host} is not an address of this machine. Choose another --host."
            ) from error
        problem = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be opened: {error}"
        raise DutchbookError(
            f'Port {port} {problem}. Choose another with --port N (or make up ARGS="--port N").'
        ) from error
