import asyncio
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import pytest
from asgiref.sync import sync_to_async
from channels.testing import WebsocketCommunicator
from django.contrib.auth.models import User

from agents.models import AgentEvent
from agents.platform import events
from agents.strategy import hiring
from dashboard import consumers
from project.asgi import application


@pytest.fixture
def viewer(bench, client):
    viewer = bench.person("viewer", "viewer")
    client.force_login(viewer)
    return viewer


@pytest.fixture
def open_page(bench, client, monkeypatch):
    monkeypatch.setattr(consumers, "PAUSE_SECONDS", 0.05)

    @asynccontextmanager
    async def open_page(page, language="en"):
        cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())
        headers = [(b"host", b"localhost"), (b"origin", b"http://localhost"), (b"cookie", cookies.encode())]
        query = urlencode({"page": page, "agent": bench.agent.pk, "language": language})
        socket = WebsocketCommunicator(application, f"/live/?{query}", headers)
        await socket.connect(10)
        try:
            yield socket
        finally:
            await socket.disconnect()

    return open_page


async def regions_from(socket):
    return (await socket.receive_json_from(20))["regions"]


async def test_a_page_catches_up_and_then_gets_only_what_changed(bench, viewer, open_page):
    async with open_page("/") as socket:
        assert {"bar", "queue", "recent"} <= set(await regions_from(socket))
        bench.race()
        await sync_to_async(bench.cycle)()
        changed = await regions_from(socket)
        # The card may be sent ahead.
        changed |= {} if "bar" in changed else await regions_from(socket)
        assert set(changed) == {"bar", "queue"}
        assert "<dd>$10.00</dd>" in changed["queue"]
        await sync_to_async(bench.cycle)()
        assert await socket.receive_nothing(0.3)


async def test_regions_come_in_the_language_of_the_page(bench, viewer, open_page):
    async with open_page("/", "zh-hans") as socket:
        assert "暂无待办" in (await regions_from(socket))["queue"]


async def test_a_burst_of_changes_is_drawn_once(bench, viewer, open_page):
    def burst():
        for number in range(30):
            events.record(bench.agent, "rule.undone", f"Change {number}.")

    async with open_page("/overview/") as socket:
        await regions_from(socket)
        await sync_to_async(burst)()
        assert "Change 29." in (await regions_from(socket))["log"]


async def test_a_change_whose_message_was_lost_still_arrives(bench, viewer, open_page, monkeypatch):
    monkeypatch.setattr(consumers, "PULSE_SECONDS", 0.2)
    async with open_page("/overview/") as socket:
        await regions_from(socket)
        await AgentEvent.objects.acreate(agent=bench.agent, message="Unannounced.", created_at=bench.time)
        logs = [(await regions_from(socket)).get("log", "") for _ in range(2)]
        assert "Unannounced." in "".join(logs)


async def test_a_pulse_that_falls_due_in_a_busy_server_does_not_queue_again(viewer, open_page, monkeypatch):
    waits = iter([0, 1.5, 600])

    async def draw_after_a_wait(consumer, regions):
        await asyncio.sleep(next(waits))
        return {}

    monkeypatch.setattr(consumers, "PULSE_SECONDS", 1)
    monkeypatch.setattr(consumers.PageConsumer, "_draw_in_turn", draw_after_a_wait)
    async with open_page("/") as socket:
        await regions_from(socket)
        await socket.send_to("look again")
        assert await regions_from(socket) == {}


async def test_another_agents_proposal_comes_with_the_next_pulse(bench, viewer, open_page, monkeypatch):
    def propose_elsewhere():
        hiring.adjust(bench.admin, bench.agent, mode="manual")
        bench.hire("other").shared_with.add(viewer)
        bench.race()
        bench.cycle()

    monkeypatch.setattr(consumers, "PULSE_SECONDS", 0.2)
    monkeypatch.setattr(consumers, "SWEEPS_A_SECOND", 0.001)
    async with open_page("/") as socket:
        await regions_from(socket)
        await sync_to_async(propose_elsewhere)()
        notices = [(await regions_from(socket)).get("elsewhere", "") for _ in range(3)]
        assert "1 trade waits in the inbox of other" in "".join(notices)


ENDINGS = {
    "removed": lambda bench, client: User.objects.filter(username="viewer").update(is_active=False),
    "no longer shared": lambda bench, client: bench.agent.shared_with.clear(),
    "logged out": lambda bench, client: client.logout(),
}


@pytest.mark.parametrize("ending", ENDINGS)
async def test_a_user_who_has_lost_access_hears_nothing_more(bench, client, viewer, open_page, ending):
    async with open_page("/overview/") as socket:
        await regions_from(socket)
        await sync_to_async(ENDINGS[ending])(bench, client)
        await sync_to_async(events.record)(bench.agent, "trade.filled", "Private.")
        assert await socket.receive_output(20) == {"type": "websocket.close", "code": consumers.SHUT_OUT}


async def test_a_socket_without_a_login_gets_nothing(open_page):
    async with open_page("/") as socket:
        assert await socket.receive_output(20) == {"type": "websocket.close", "code": consumers.SHUT_OUT}


async def test_a_proposal_does_not_wait_out_the_pause(bench, viewer, open_page, monkeypatch):
    monkeypatch.setattr(consumers, "PAUSE_SECONDS", 600)
    async with open_page("/") as socket:
        await regions_from(socket)
        bench.race()
        await sync_to_async(bench.cycle)()
        assert "<dd>$10.00</dd>" in (await regions_from(socket))["queue"]
