"""A stand-in for Redis on a machine that has none, run as a script with its port as the argument."""

import sys

from fakeredis import TcpFakeServer


def main() -> None:
    server = TcpFakeServer(("127.0.0.1", int(sys.argv[1])), bind_and_activate=False)
    # Nagle's algorithm would hold each small reply back for 40 ms.
    server.RequestHandlerClass.disable_nagle_algorithm = True  # type: ignore[attr-defined]
    server.request_queue_size = 128
    server.server_bind()
    server.server_activate()
    server.serve_forever()


if __name__ == "__main__":
    main()
