import asyncio
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import celery
import pytest
import redis
import trustme
from asgiref.sync import sync_to_async
from channels.layers import get_channel_layer
from channels_redis.pubsub import RedisPubSubChannelLayer
from fakeredis import TcpFakeServer
from kombu.exceptions import OperationalError

from agents.platform import events
from project.celery import app
from project.redis_clients import broker_tls, channel_layers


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


@pytest.mark.parametrize(
    ("certified", "trusted", "answer"),
    [("127.0.0.1", True, "Reached"), ("127.0.0.1", False, "verify failed"), ("other.test", True, "mismatch")],
)
async def test_tasks_and_pushes_verify_redis(tmp_path, monkeypatch, certified, trusted, answer):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(certified).configure_cert(context)
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    async def turn_away(reader, writer):
        await reader.read(1000)
        writer.write(b"-WRONGPASS Reached\r\n")
        writer.close()

    async with await asyncio.start_server(turn_away, "127.0.0.1", 0, ssl=context) as server:
        url = f"rediss://:password@127.0.0.1:{server.sockets[0].getsockname()[1]}"
        connection = app.connection_for_write(url, ssl=broker_tls(url))
        with connection, pytest.raises(OperationalError, match=answer):
            await asyncio.to_thread(connection.ensure_connection, max_retries=0)
        layer = RedisPubSubChannelLayer(**channel_layers(url)["default"]["CONFIG"])
        with pytest.raises(redis.RedisError, match=answer):
            await layer.group_send(events.GROUP, {"type": "desk.changed"})


async def test_an_announcement_is_published_where_and_how_the_redis_layer_listens(transactional_db, settings):
    with TcpFakeServer(("127.0.0.1", 0)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings.REDIS_URL = f"redis://127.0.0.1:{server.server_address[1]}"
        settings.CHANNEL_LAYERS = channel_layers(settings.REDIS_URL)
        layer = get_channel_layer()
        try:
            await layer.group_add(events.GROUP, channel := await layer.new_channel())
            heard = asyncio.create_task(layer.receive(channel))
            # Redis may not have the subscription yet.
            for _ in range(100):
                await sync_to_async(events.announce)(None, "feed.problem")
                if (await asyncio.wait([heard], timeout=0.1))[0]:
                    break
            assert heard.result() == {
                "type": "desk.changed",
                "kind": "feed.problem",
                "agent": None,
                "trade": None,
            }
        finally:
            await layer.flush()
            server.shutdown()
