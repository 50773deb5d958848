import pytest
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.testing import WebsocketCommunicator

from project.environment import Environment, SettingError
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


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("https://Desk.Example:443/", "https://desk.example"),
        ("https://desk.example:8443", "https://desk.example:8443"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_the_desks_address_is_read_as_a_browser_would_send_it(typed, origin):
    assert Environment({"DUTCHBOOK_URL": typed}).origin("DUTCHBOOK_URL") == origin


@pytest.mark.parametrize("typed", ["desk.example", "https://", "https://example.com/desk"])
def test_an_address_that_could_not_work_is_refused(typed):
    with pytest.raises(SettingError):
        Environment({"DUTCHBOOK_URL": typed}).origin("DUTCHBOOK_URL")
