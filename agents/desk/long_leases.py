"""Holding a lease through work that waits minutes for a model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, connection

from agents.desk import leases


@contextmanager
def held(lease: leases.Lease) -> Iterator[None]:
    """Renew it from a thread, and release it at the end. A dead worker's lease still runs out soon."""
    done = threading.Event()

    def renew() -> None:
        with suppress(leases.LeaseLost):
            while not done.wait(leases.LENGTH.total_seconds() / 4):
                with suppress(DatabaseError):  # There are three more tries before it runs out.
                    lease.renew()
                connection.close()
        connection.close()

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
        lease.release()
