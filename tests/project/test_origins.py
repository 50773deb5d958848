import pytest
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.testing import WebsocketCommunicator

from project.origins import SameOriginOnly


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("origin", "host", "admitted"),
    [
        ("http://127.0.0.1:8000", "127.0.0.1:8000", True),
        ("https://desk.example", "127.0.0.1:8000", True),
        ("http://127.0.0.1:3000", "127.0.0.1:8000", False),
        ("https://other.example", "127.0.0.1:8000", False),
        ("http://other.example:8000", "other.example:8000", False),
        ("", "127.0.0.1:8000", False),
    ],
)
async def test_only_our_own_pages_may_open_a_socket(origin, host, admitted, settings):
    settings.CSRF_TRUSTED_ORIGINS = ["https://desk.example"]
    headers = [(b"origin", origin.encode()), (b"host", host.encode())]
    socket = WebsocketCommunicator(SameOriginOnly(AsyncWebsocketConsumer.as_asgi()), "/", headers)
    connected, _ = await socket.connect(timeout=10)
    await socket.disconnect()
    assert connected is admitted
