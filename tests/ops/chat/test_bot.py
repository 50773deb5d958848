"""Linking, commands, and the bot's life among faults."""

import logging
import re
from datetime import timedelta

import pytest
from django.db import OperationalError, connection

from agents.access import people
from agents.execution import kill_switch
from agents.models import AlertChannel, Failure
from agents.ops import doctor, health, incidents
from agents.ops.alerts import channels
from agents.ops.chat import linking
from agents.ops.chat.bot import Bot
from agents.platform import heartbeats
from agents.risk import halts
from project.launcher.children import desk_processes
from tests.telegram_server import TOKEN


def test_a_code_from_the_page_links_one_private_chat_once(bench, chat, client):
    client.force_login(ada := bench.person("ada"))
    assert "has not reached Telegram" in client.post("/alerts/own/telegram/add/").text
    chat.settle()
    page = client.post("/alerts/own/telegram/add/").text
    [code] = re.findall(r'href="https://t\.me/desk_bot\?start=([\w-]{1,64})"', page)
    own, stranger, group = chat.telegram.phone(1), chat.telegram.phone(2), chat.telegram.phone(1, group=-7)
    assert "linked to ada" in chat.type(own, f"/start {code}")
    assert "@user1" in client.get("/alerts/").text

    seen_by_all = linking.invite(ada).code
    for text in (f"/start@desk_bot {seen_by_all}", "/status", "/halt"):
        group.type(text)
    for text in (f"/start {code}", f"/start {seen_by_all}", "/start", "/halt", "hello", ""):
        stranger.type(text)
    own.type("/halt", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "Eve"})
    chat.settle()
    assert (group.heard, stranger.heard, halts.why_desk_halted()) == ([], [], "")

    late = linking.invite(ada).code
    bench.time += linking.CODE_LIFE
    assert "has expired" in chat.type(stranger, f"/start {late}")
    assert "linked to admin" in chat.type(own, linking.invite(bench.admin).code.upper())
    assert AlertChannel.objects.get().user == bench.admin


def test_a_reset_a_removal_or_the_person_ends_the_link(bench, chat):
    ada, bob, cy = (bench.person(name) for name in ("ada", "bob", "cy"))
    phones = [chat.link(user) for user in (ada, bob, cy)]
    unused = linking.invite(ada).code
    people.reset(bench.admin, ada)
    people.remove(bench.admin, bob)
    chat.type(phones[2], "/unlink")
    for phone in phones:
        phone.type(unused)
        phone.type("/halt")
    chat.settle()
    assert ([len(phone.heard) for phone in phones], halts.why_desk_halted()) == ([1, 1, 2], "")


def test_commands_tell_of_the_persons_own_agents_and_halt_by_role(bench, chat):
    position = bench.hold()
    ada, vic = chat.link(bench.person("ada")), chat.link(bench.person("vic", "viewer"))
    trader, _ = bench.agent, bench.hire("secret")
    assert (
        chat.telegram.commands[""]
        == chat.telegram.commands["zh"]
        == ["status", "positions", "halt", "unlink"]
    )
    assert "profit $10.00\nPositions: 1 · waiting for approval: 0" in chat.type(vic, "/status")
    assert f"{position.title}\nCost $90.00 · sure profit $10.00" in chat.type(vic, "/Positions@desk_bot")
    assert "Only an approver may halt" in chat.type(vic, "/halt")
    assert not any("secret" in message.text for message in vic.heard)

    assert "trader is halted" in chat.type(ada, "/halt trader")
    trader.refresh_from_db()
    assert (bool(trader.halt_reason), halts.why_desk_halted()) == (True, "")
    assert "whole desk is halted" in chat.type(ada, "/halt prices look wrong")
    assert "prices look wrong" in chat.type(vic, "/status")


def test_with_the_database_down_a_chat_hears_of_it_and_can_halt(bench, chat):
    phone, outage = chat.link(bench.admin), incidents.Outage()
    chat.bot.remember_approvers()
    outage.remember_channels()

    def down(*query):
        raise OperationalError("down")

    with connection.execute_wrapper(down):
        outage.alert(health.Problem(health.DATABASE, "The database does not answer."))
        assert "Part of the desk has stopped" in phone.last.text
        assert chat.type(phone, "/status") == "The database does not answer."
        assert "whole desk is halted" in chat.type(phone, "/halt")
    outage.end()
    kill_switch.store_noted_halts()
    assert "admin" in halts.why_desk_halted()


def test_a_card_that_telegram_will_not_take_comes_later_and_holds_up_nobody(bench, chat):
    blocked, other = chat.link(bench.admin), chat.link(bench.person("ada"))
    blocked.has_blocked = True
    bench.race()
    bench.cycle()
    chat.settle()
    assert (len(blocked.heard), len(other.heard)) == (1, 2)
    blocked.has_blocked, chat.telegram.flood_wait = False, 60
    for seconds, cards in ((5, 0), (59, 0), (1, 1), (1, 1)):
        bench.time += timedelta(seconds=seconds)
        chat.settle()
        chat.telegram.flood_wait = 0
        assert len(blocked.heard) - 1 == cards


def test_a_second_bot_stands_by_and_ids_may_start_again(bench, chat):
    phone = chat.link(bench.admin)
    chat.settle()
    chat.telegram.update_ids = iter(range(7, 99))
    phone.type("/status")
    Bot(long_poll=0).step()
    assert len(phone.heard) == 1
    chat.settle()
    chat.settle()
    assert len(phone.heard) == 2


def test_a_bot_that_cannot_listen_says_why_and_never_shows_its_token(bench, chat, settings, client, caplog):
    caplog.set_level(logging.INFO)
    client.force_login(bench.admin)

    def finding():
        chat.bot.step()
        return next(doctor.examine(bench.admin))

    assert "is not running" in finding().found
    heartbeats.beat("chat")
    assert finding().status == "warning"
    chat.link(bench.admin)
    assert finding().status == "ok"
    chat.telegram.webhook = "https://other.example/"
    assert "has a webhook" in finding().found
    settings.TELEGRAM_TOKEN = f"{TOKEN}-revoked"
    assert "does not know the token" in finding().found
    bench.time += health.FEED_SILENCE
    assert "telegram" in [problem.key for problem in health.problems()]
    page = client.get("/alerts/").text
    assert "does not know the token" in page
    assert TOKEN not in page + caplog.text + str(list(Failure.objects.values()))


def test_the_bot_speaks_the_persons_language(bench, chat):
    channels.choose(bench.admin, ["proposals"], language="zh-hans", time_zone="Asia/Shanghai", summary_hour=8)
    phone = chat.link(bench.admin)
    bench.race()
    bench.cycle()
    chat.settle()
    assert "批准" in phone.last.buttons
    assert ("Cash needed" in phone.last.text, " CST" in phone.last.text) == (False, True)


@pytest.mark.parametrize("token", [None, TOKEN])
def test_up_runs_the_bot_only_with_a_token(settings, token):
    settings.TELEGRAM_TOKEN = token
    children = desk_processes(host="127.0.0.1", port=1, redis_url="redis://127.0.0.1")
    assert ("chat" in [child.name for child in children]) == bool(token)
