"""Each kind of person against the socket of each page in routes.txt."""

from urllib.parse import urlencode, urlsplit

from channels.testing import WebsocketCommunicator
from django.urls import resolve

from dashboard.routing import websocket_urlpatterns
from project.asgi import application
from tests.entry_points.table import PEOPLE, EntryPoint, entry_points, faults


def live_pages():
    for entry in entry_points("routes.txt"):
        method, address = entry.filled().split()[:2]
        view = resolve(urlsplit(address).path).func
        if method == "GET" and getattr(getattr(view, "page", view), "regions", None):
            # Every socket names its agent.
            yield EntryPoint(entry.least, entry.needs_code, f"{entry.text.split()[1]} {{agent}}")


async def first_message(entry, things, cookie):
    page, agent = entry.filled(things).split()
    headers = [(b"host", b"localhost"), (b"origin", b"http://localhost"), (b"cookie", cookie.encode())]
    query = urlencode({"page": page, "agent": agent, "language": "en"})
    socket = WebsocketCommunicator(application, f"/live/?{query}", headers)
    connected, _ = await socket.connect(30)
    message = await socket.receive_output(30) if connected else {}
    await socket.disconnect()
    return message.get("text", "")


def test_the_pages_socket_is_the_only_one():
    assert [str(each.pattern) for each in websocket_urlpatterns] == ["live/"]


async def test_a_socket_admits_exactly_the_people_that_its_page_does(things, visitors):
    pages, found = list(live_pages()), []
    assert pages
    for entry in pages:
        for person in PEOPLE:
            shown = await first_message(entry, things, visitors[person][0])
            found += faults(entry, person, bool(shown), [], shown)
    assert not found, "\n".join(found)
