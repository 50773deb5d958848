"""A real desk lives through a SIGKILL and a flushed Redis. Then all it wrote is searched for secrets."""

import asyncio
import base64
import html
import os
import re
import shutil
import signal
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest
import redis
from aiohttp import web

from tests.campaign.real_desk import LiveDesk
from tests.exchange.matching import Fate
from tests.exchange.relayer import RELAYER_KEY
from tests.exchange.server import Exchange
from tests.running_desk import wait_for
from tests.venues.polymarket.trader import KEY

pytestmark = pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")


class Trap:
    """Holds three baskets, each at another step, until the worker that sent them is dead."""

    def __init__(self, exchange, races):
        self.exchange, self.caught, self.signatures = exchange, set(), []
        self.race_of = {rival.tokens[1]: name for name, rivals in races.items() for rival in rivals}
        self.legs = dict.fromkeys(races, 0)
        for route in ("POST /order", "POST /orders"):
            exchange.faults.add(route, self.sending, None)
        exchange.faults.add("GET /data/order/{id}", self.looking, None)

    async def sending(self, request, proceed):
        body = await request.json()
        is_batch = isinstance(body, list)
        for each in body if is_batch else [body]:
            self.signatures.append(each["order"]["signature"])
            name = self.race_of[each["order"]["tokenId"]]
            self.legs[name] += 1
        if is_batch and name == "accepted":
            await proceed()
        if is_batch and name != "settling":
            return await self.hold(name)
        return await proceed()

    async def looking(self, request, proceed):
        order = self.exchange.engine.orders.get(request.match_info["id"])
        if order and self.race_of[order.token] == "settling" and "settling" not in self.caught:
            return await self.hold("settling")
        return await proceed()

    async def hold(self, name):
        self.caught.add(name)
        await asyncio.sleep(60)
        return web.Response(status=504)


def start_and_overhear(desk, heard):
    """Start the desk, and note every command that its Redis is sent."""

    def overhear():
        with suppress(redis.RedisError, ValueError), link.monitor() as monitor:
            for command in monitor.listen():
                heard.append(command["command"])

    desk.start("--feed", "polymarket", "--mode", "manual")
    link = redis.from_url((desk.home / "run" / "redis-url").read_text().strip(), socket_timeout=None)
    threading.Thread(target=overhear, daemon=True).start()
    return link


def crawl(browser):
    """Every page that a link leads to, and the API."""
    pages, waiting = {}, ["/", "/admin/", "/api/"]
    while waiting:
        if (path := waiting.pop()) not in pages:
            pages[path] = browser.get(path).text
            links = re.findall(r'(?:href|hx-get)="(/[^"#?]*)', pages[path])
            waiting += [html.unescape(link) for link in links if is_worth_reading(link, pages)]
    return pages


def is_worth_reading(link, pages):
    """Of pages that differ only by a number, a few will do."""
    shape = re.sub(r"\d+", "0", link)
    return not link.startswith("/static/") and sum(re.sub(r"\d+", "0", path) == shape for path in pages) < 4


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder, heard = tmp_path_factory.mktemp("live"), []
    with Exchange() as exchange, LiveDesk(folder, exchange, DUTCHBOOK_LOG_LEVEL="debug") as desk:
        races = {name: exchange.markets.race(size=500) for name in ("accepted", "never arrived", "settling")}
        trap = Trap(exchange, races)
        exchange.engine.fates.extend([Fate(unsettled=1)] * 9)
        link = start_and_overhear(desk, heard)
        desk.go_live()
        wait_for(lambda: len(desk.live_trades("pending")) == 3, "three proposals")
        desk.command("trades", "approve", *desk.live_trades("pending"))

        wait_for(lambda: len(trap.caught) == 3, "three baskets to be under way")
        [worker] = [pid for pid, command in desk.children().items() if command.endswith("serve orders")]
        link.flushall()
        os.kill(worker, signal.SIGKILL)

        def only_the_lost_order_is_left():
            return len(desk.live_trades("filled")) == 2 and desk.live_trades("needs_attention")

        [stopped] = wait_for(only_the_lost_order_is_left, "the new worker")
        sent_before_the_person = trap.legs["never arrived"]
        # While the order is unknown, its signature is still in the database.
        with desk.browser() as browser:
            pages = crawl(browser)
        printed = desk.command("trades", "show", stopped, "--json").stdout
        desk.command("trades", "repair", stopped, "void")
        wait_for(lambda: len(desk.live_trades("filled")) == 3, "the repair")
        audit = desk.command("audit", check=False)
        files = {path.name: path.read_bytes() for path in desk.home.rglob("*") if path.is_file()}
        yield SimpleNamespace(**locals())


def test_baskets_survive_a_sigkill_of_their_worker_and_a_flushed_redis(story):
    assert story.sent_before_the_person == 3
    assert story.trap.legs == {"accepted": 3, "never arrived": 5, "settling": 3}
    assert len(set(story.trap.signatures)) == 11
    for rivals in story.races.values():
        held = [story.desk.account.shares[rival.tokens[1]] for rival in rivals]
        assert 0 <= max(held) - min(held) < 10**5 < min(held)
    assert story.audit.returncode == 0, story.audit.stdout + story.audit.stderr


def test_no_secret_is_in_the_database_a_checkpoint_a_task_message_a_log_or_a_page(story):
    messages = "\n".join(story.heard)
    bodies = re.findall(r'"body\\*": \\*"([\w+/=]+)', messages)
    places = {
        **story.files,
        "redis": messages.encode() + b"".join(map(base64.b64decode, bodies)),
        "log": story.desk.output.encode(),
        "pages": "".join(story.pages.values()).encode(),
        "commands": story.printed.encode(),
    }
    # Each place was really read: what is no secret is found there.
    order_id = story.exchange.posted[0][0].encode()
    assert order_id in places["dutchbook.sqlite3"] + places.get("dutchbook.sqlite3-wal", b"")
    assert b"waiting_for" in b"".join(data for name, data in places.items() if name.startswith("checkpoints"))
    assert b'"trade_id"' in places["redis"]
    assert b"orders worker" in places["log"]
    assert order_id[:12] in places["pages"]

    [issued] = story.exchange.auth.issued.values()
    raw = bytes.fromhex(KEY[2:])
    words = [raw.hex(), raw.hex().upper(), str(int(KEY, 16)), RELAYER_KEY, *issued[1:]]
    secrets = [raw, base64.b64encode(raw), *map(str.encode, words)]
    signatures = [signature[2:130].encode() for signature in story.trap.signatures]
    for name, data in places.items():
        wanted = secrets if name.startswith("dutchbook.sqlite3") else secrets + signatures
        assert not [secret for secret in wanted if secret in data], name
