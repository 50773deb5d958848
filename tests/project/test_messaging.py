import socket
from concurrent.futures import ThreadPoolExecutor

import celery
import pytest
from kombu.exceptions import OperationalError

from project.celery import app


def test_every_thread_queues_on_our_app():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(lambda: celery.current_app.main).result() == "dutchbook"


@pytest.mark.parametrize(
    ("task", "queue"),
    [("run_trade", "orders"), ("run_wallet", "orders"), ("sweep_orders", "orders"), ("sweep", "cycles")],
)
def test_orders_have_a_queue_of_their_own(task, queue):
    assert app.amqp.router.route({}, f"agents.tasks.{task}")["queue"].name == queue


def test_queueing_gives_up_when_redis_is_away():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        connection = app.connection_for_write(f"redis://127.0.0.1:{reserved.getsockname()[1]}")
        with connection, pytest.raises(OperationalError):
            app.send_task("agents.tasks.sweep", connection=connection)
