import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connection

from agents import tasks
from agents.errors import Forbidden
from agents.execution import kill_switch
from agents.models import AgentEvent, AlertChannel
from agents.ops.alerts import sending, text
from agents.platform import events
from project.celery import app


class Webhook(ThreadingHTTPServer):
    """Keeps what is posted to it, while `status` is 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Receiver)
        self.url = f"json://127.0.0.1:{self.server_port}/secret-token"
        self.status, self.tries, self.messages = 200, 0, []
        self.meanwhile = lambda: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tries += 1
        self.server.meanwhile()
        if self.server.status == 200:
            self.server.messages.append(message)
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def webhook(settings):
    with Webhook() as hook:
        settings.ALERT_URLS = [hook.url]
        settings.DUTCHBOOK_URL = "https://desk.example.com/"
        yield hook


def sweep(bench, **later):
    bench.time += timedelta(**later)
    tasks.send_alerts()


def alarm(bench, message="Something is wrong."):
    events.record(bench.agent, "wallet.odd", message, level=events.Level.ALARM)


def test_a_proposal_is_told_once_with_a_link_to_its_card(bench, webhook):
    bench.race()
    [trade] = bench.cycle()
    for _ in range(4):
        sweep(bench, seconds=61)
    [message] = webhook.messages
    assert message["title"] == "Dutchbook: A trade waits for approval"
    assert "paper funds, simulated prices" in message["message"]
    assert message["message"].endswith(f"for a sure $10.00.\nhttps://desk.example.com/inbox/{trade.pk}/")


def test_routine_events_and_decided_proposals_are_not_told(bench, webhook):
    bench.hold()
    sweep(bench)
    assert webhook.tries == 0


def test_a_flood_becomes_one_message_with_the_alarm_first(bench, webhook):
    alarm(bench)
    sweep(bench)
    for number in range(200):
        events.record(bench.agent, "trade.failed", f"Failure {number}.", level=events.Level.WARNING)
    sweep(bench, seconds=30)
    assert len(webhook.messages) == 1
    kill_switch.halt(bench.admin, bench.agent, "Checking.")
    sweep(bench)
    [_, digest] = webhook.messages
    assert digest["title"] == "Dutchbook: Trading is halted (and 200 more)"
    assert digest["type"] == "failure"
    assert "And 196 more." in digest["message"]


def test_a_channel_that_is_down_backs_off_and_catches_up_without_holding_up_another(
    bench, webhook, settings, caplog
):
    with Webhook() as other:
        settings.ALERT_URLS = [webhook.url, "nonsense://secret-token", other.url]
        webhook.status = 500
        alarm(bench, "First.")
        for _ in range(30):
            sweep(bench, seconds=1)
        assert (webhook.tries, len(other.messages)) == (3, 1)
        alarm(bench, "Second.")
        webhook.status = 200
        sweep(bench, hours=1)
    [message] = webhook.messages
    assert "First." in message["message"]
    assert "Second." in message["message"]
    assert "secret-token" not in caplog.text + str(list(AlertChannel.objects.values()))


def test_a_second_worker_leaves_alone_a_channel_that_is_being_sent_to(bench, webhook):
    webhook.meanwhile = lambda: webhook.tries == 1 and (sending.send_due(), connection.close())
    alarm(bench)
    sweep(bench)
    assert webhook.tries == 1


def test_an_event_that_is_committed_after_a_later_one_is_still_told(bench, webhook):
    alarm(bench, "Slow.")
    slow = AgentEvent.objects.latest("pk")
    alarm(bench, "Quick.")
    AgentEvent.objects.filter(pk=slow.pk).delete()
    sweep(bench)
    slow.save()
    sweep(bench, seconds=11)
    assert [message["message"].count("Slow.") for message in webhook.messages] == [0, 1]


def test_a_new_channel_is_not_told_the_past(bench, webhook):
    alarm(bench)
    sweep(bench, hours=1)
    assert webhook.tries == 0


def test_only_an_admin_sends_a_test(bench, webhook):
    with pytest.raises(Forbidden):
        sending.send_test(bench.person("approver"))
    sending.send_test(bench.admin)
    sweep(bench)
    assert webhook.messages[0]["title"] == "Dutchbook: A test"


@pytest.mark.parametrize("markup", ["text", "markdown", "html"])
def test_market_text_cannot_format_link_or_mention(bench, webhook, settings, markup):
    settings.ALERT_URLS, settings.DUTCHBOOK_URL = [f"{webhook.url}?format={markup}"], None
    alarm(bench, "<b>Win</b> [here](https://prize.example) *now* <!channel> @everyone &lt;\nApprove")
    sweep(bench)
    [message] = webhook.messages
    assert "Win" in message["message"]
    for live in ("<b>", "[here]", "://", "prize.example", "*now*", "<!", "@everyone", "&lt;", "\nApprove"):
        assert live not in message["message"]


def test_ordinary_text_is_left_as_it_is():
    sentence = 'Will the U.S. rate be above 3.25% (or $1,000.50) by 12:00? "No".'
    assert text.as_text(sentence) == sentence


def test_alerts_never_share_a_worker_with_trades():
    assert app.amqp.router.route({}, "agents.tasks.send_alerts")["queue"].name == "slow"
