"""A person's own channels: Slack's incoming webhooks, and mail by a real SMTP server."""

import asyncio
import json
import threading
from datetime import timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.smtp import SMTP
from apprise.plugins.slack import NotifySlack

from agents import tasks
from agents.access import people
from agents.execution import syncing
from agents.models import AlertChannel
from agents.platform import events
from agents.strategy import cycles, hiring

HOOK = "T0DESK/B0HOOK/s3cretKey"


class SlackHandler(BaseHTTPRequestHandler):
    """As https://api.slack.com/changelog/2016-05-17-changes-to-errors-for-incoming-webhooks has it."""

    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = 200, "ok"
        if self.path != f"/services/{HOOK}":
            status, reply = 404, "channel_not_found"
        elif self.server.is_archived:
            status, reply = 410, "channel_is_archived"
        elif not any(payload.get(key) for key in ("text", "attachments", "blocks")):
            status, reply = 400, "invalid_payload"
        else:
            self.server.posts += [f"{each['title']}\n{each['text']}" for each in payload["attachments"]]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def slack(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), SlackHandler) as server:
        server.posts, server.is_archived = [], False
        monkeypatch.setattr(NotifySlack, "webhook_url", f"http://127.0.0.1:{server.server_port}/services")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        self.append((envelope.rcpt_tos, mail["Subject"], mail.get_body(["plain"]).get_content()))
        return "250 OK"


@pytest.fixture
def mails(settings, monkeypatch):
    # smtplib would look up this machine's name, and tests stay on loopback.
    monkeypatch.setattr("socket.getfqdn", lambda: "desk.example.com")
    mailbox, loop = Mailbox(), asyncio.new_event_loop()
    listening = loop.create_server(lambda: SMTP(mailbox, hostname="localhost", loop=loop), "127.0.0.1", 0)
    server = loop.run_until_complete(listening)
    settings.MAIL_URL = f"mailto://127.0.0.1:{server.sockets[0].getsockname()[1]}?from=desk@example.com"
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
    yield mailbox
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    server.close()
    loop.close()


def subscribe(client, user, service, address, *topics, **choices):
    client.force_login(user)
    assert client.post(f"/alerts/own/{service}/add/", {"address": address}).status_code == 200
    if topics:
        form = {"topics": topics, "summary_hour": 8, "language": "en", **choices}
        assert client.post("/alerts/own/", form).status_code == 200


def redeem(bench):
    bench.resolve("race-a", 1)
    bench.resolve("race-b", 0)
    syncing.sync(bench.agent)
    cycles.redeem_resolved(bench.agent)
    bench.work()


def sweep(bench, **later):
    bench.time += timedelta(**later)
    tasks.send_alerts()


def test_each_person_hears_what_they_chose_of_the_agents_that_they_may_see(bench, client, mails):
    ada = bench.person("ada", "viewer")
    subscribe(client, ada, "mail", " ada+desk@example.com ", "fills")
    subscribe(client, bench.person("bob"), "mail", "bob@example.com", "redemptions", language="zh-hans")
    subscribe(client, bench.person("cy"), "mail", "cy@example.com")
    subscribe(client, bench.person("eve", shared=False), "mail", "eve@example.com", "fills", "redemptions")
    bench.hold()
    sweep(bench)
    [(to, subject, body)] = mails
    assert (to, subject) == (["ada+desk@example.com"], "Dutchbook: A trade filled")
    assert "Profit: $10.00." in body

    redeem(bench)
    sweep(bench, seconds=61)
    [(to, subject, body)] = mails[1:]
    assert (to, "模拟价格" in body, "filled" in body) == (["bob@example.com"], True, False)

    bench.hold("other")
    people.unshare(bench.admin, ada, bench.agent)
    sweep(bench, seconds=61)
    assert len(mails) == 2


def test_the_summary_comes_once_a_day_at_the_persons_own_hour(bench, client, mails):
    bench.time = bench.time.replace(hour=12, minute=0, second=0)
    client.cookies["dutchbook_zone"] = "Asia/Shanghai"
    subscribe(client, bench.person("ada"), "mail", "ada@example.com", "summary")
    bench.hold()
    redeem(bench)
    bench.hire("secret")
    for hours, count in ((11, 0), (1, 1), (23, 1), (1, 2), (100, 3), (1, 3)):
        sweep(bench, hours=hours)
        assert len(mails) == count
    assert "Last 24 hours: 2 filled, 0 failed, $10.00 realised" in mails[0][2]
    assert "Last 24 hours: 0 filled, 0 failed, $0.00 realised" in mails[1][2]
    assert "secret" not in str(mails)


def test_slack_gets_plain_text_and_catches_up_and_its_address_stays_secret(bench, client, slack, caplog):
    subscribe(client, bench.admin, "slack", f"https://hooks.slack.com/services/{HOOK}")
    slack.is_archived = True
    events.record(bench.agent, "wallet.odd", "<!channel> *Win* <https://prize.example|now>", level="alarm")
    sweep(bench)
    assert not hiring.has_working_alerts()
    assert "1 failure" in (page := client.get("/alerts/").text)
    slack.is_archived = False
    sweep(bench, seconds=5)
    [post] = slack.posts
    assert "Win" in post
    assert not any(live in post for live in ("<", "*Win*", "prize.example"))
    assert hiring.has_working_alerts()
    assert "s3cret" not in page + caplog.text + str(list(AlertChannel.objects.values()))

    client.post("/alerts/own/test/")
    sweep(bench, seconds=10)
    assert slack.posts[-1].startswith("Dutchbook: A test")
    client.post("/alerts/own/slack/remove/")
    assert not hiring.has_working_alerts()


def test_an_address_of_anything_else_is_refused(bench, client, mails):
    client.force_login(bench.admin)
    for service, address in (
        ("slack", f"https://hooks.slack.com.example.com/services/{HOOK}"),
        ("slack", f"https://hooks.slack.com/services/{HOOK}?template=/etc/x"),
        ("slack", "json://127.0.0.1/"),
        ("mail", "ada@example.com, eve@example.com"),
        ("mail", "ada&smtp=x@example.com"),
        ("mail", "ada"),
    ):
        assert "That is not" in client.post(f"/alerts/own/{service}/add/", {"address": address}).text
    assert not AlertChannel.objects.exists()
