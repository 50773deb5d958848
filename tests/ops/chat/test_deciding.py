"""Cards and their buttons."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone
from django_otp.plugins.otp_totp.models import TOTPDevice

from agents.access import people, second_factor
from agents.access.permissions import Role
from agents.models import Agent, AgentEvent, AlertChannel, ChatCard
from agents.strategy import manual_trades, resizing
from tests.dashboard.authenticator import enrol


def propose(bench, chat, name="race", **fields):
    bench.race(name, **fields)
    [trade] = bench.cycle()
    chat.settle()
    return trade


def status(trade):
    trade.refresh_from_db()
    return trade.status


def test_a_card_is_made_smaller_and_approved_and_then_shows_the_result(bench, chat):
    phone = chat.link(ada := bench.person("ada"))
    trade = propose(bench, chat)
    [_, card] = phone.heard
    assert card.text.startswith(f"Net edge: ${trade.edge.net:.2f}\n")
    assert "Cash needed: $90.00" in card.text
    assert card.text.count("Buy 100 No at 45¢") == 2
    assert "paper funds, simulated prices" in card.text
    assert list(card.buttons) == ["Approve", "Smaller", "Reject"]

    chat.press(phone, card, "Smaller")
    assert "not a clear amount" in chat.type(phone, "1,500")
    assert "Cash needed: $45.00" in chat.type(phone, "$ 45,00")
    smaller, old = phone.last, phone.find(card.message_id, "read")
    assert (old.text.endswith("These terms have been replaced."), old.buttons) == (True, {})
    chat.press(phone, card, "Approve")
    assert status(trade) == "pending"

    chat.press(phone, smaller, "Approve")
    chat.press(phone, smaller, "Approve")
    bench.work()
    chat.settle()
    assert (status(trade), trade.decided_by, trade.orders.count()) == ("filled", ada, 2)
    assert "\nFilled\nProfit: $5.00." in phone.find(smaller.message_id, "read").text
    assert (chat.telegram.unanswered, ChatCard.objects.count()) == ({}, 0)


def test_a_button_binds_the_terms_that_it_showed(bench, chat):
    phone = chat.link(bench.admin)
    trade = propose(bench, chat)
    card = phone.last
    chat.press(phone, card, "Smaller")
    sizes = phone.last
    resizing.resize(bench.admin, trade, Decimal(80))
    for label in ("Approve", "Reject"):
        phone.press(card, label)
    phone.press(sizes, next(iter(sizes.buttons)))
    # Those of terms that this message did not show, as after a restore, and ones that are not ours.
    for data in (f'["approve",{trade.pk},2]', "approve"):
        phone.press(card, "Approve", data)
    chat.settle()
    assert (status(trade), trade.version, trade.approvals.count()) == ("pending", 2, 0)

    chat.press(phone, phone.last, "Smaller")
    chat.press(phone, phone.last, "$40.00")
    chat.press(phone, phone.last, "Reject")
    assert (status(trade), trade.version, trade.max_cost <= 40) == ("rejected", 3, True)


def test_the_role_and_the_sharing_are_checked_at_each_press(bench, chat):
    ada, bob, eve = bench.person("ada"), bench.person("bob"), bench.person("eve", shared=False)
    phones = [chat.link(user) for user in (ada, bob, eve, bench.person("vic", "viewer"))]
    trade = propose(bench, chat)
    assert [(len(phone.heard), bool(phone.last.buttons)) for phone in phones] == [
        *((2, True), (2, True)),
        *((1, False), (2, False)),
    ]
    people.set_role(bench.admin, ada, Role.VIEWER)
    people.unshare(bench.admin, bob, bench.agent)
    cards = [phone.last for phone in phones[:2]]
    for phone, card in zip(phones, [*cards, cards[0]], strict=False):
        for label in card.buttons:
            phone.press(card, label)
    chat.settle()
    assert (status(trade), trade.version) == ("pending", 1)
    assert "Only an approver may" in phones[0].last.text
    assert not any(message.buttons for phone in phones for message in phone.heard)


def test_two_people_approve_a_large_close_and_an_unanswered_card_says_that_it_expired(bench, chat):
    position = bench.hold()
    bench.rule(two_person_amount=10)
    first, second = chat.link(bench.person("ada")), chat.link(bench.person("bob"))
    bench.agent.refresh_from_db()
    close = manual_trades.close(bench.admin, position, Decimal(50))
    chat.settle()
    assert "It sells 50% of the position." in first.last.text
    assert list(first.last.buttons) == ["Approve", "Reject"]
    chat.press(first, first.last, "Approve")
    assert "Approved by ada. It needs a second person." in second.last.text
    chat.press(second, second.last, "Approve")
    assert status(close) == "approved"
    bench.work()

    propose(bench, chat, "other")
    bench.wait(hours=1)
    chat.settle()
    assert ("\nExpired\n" in first.last.text, first.last.buttons) == (True, {})


def test_the_venues_text_stays_text_and_a_long_card_still_fits(bench, chat):
    phone = chat.link(bench.admin)
    words = '<a href="https://prize.example">Win</a> & /halt @admin prize.example ' + "😀" * 300
    for rival in range(14):
        bench.list(f"r{rival}", {"0.09": 50}, {"0.10": 50}, event="e", neg_risk_group="e", question=words)
    [trade] = bench.cycle()
    chat.settle()
    assert "Win" in phone.last.text
    assert " more." in phone.last.text
    assert phone.last.links == [f"https://desk.example.com/inbox/{trade.pk}/"]


@pytest.fixture
def live_card(bench, chat):
    """Ada's phone, with the card of a trade whose agent counts as live from then on."""
    bench.ada = bench.person("ada")
    phone = chat.link(bench.ada)
    bench.race()
    [trade] = bench.cycle()
    Agent.objects.update(funds="live", wallet_address="0x" + "1" * 40)
    chat.settle()
    return phone, phone.last, trade


def test_live_funds_need_a_fresh_code_for_each_decision(bench, chat, live_card):
    phone, card, trade = live_card
    chat.press(phone, card, "Approve live")
    assert "needs a second factor" in phone.last.text

    app = enrol(bench.ada)
    used = f"{app.totp.token():06}"
    [recovery_code, *_] = second_factor.new_recovery_codes(bench.ada)
    assert "/status" in chat.type(phone, used)
    chat.press(phone, card, "Approve live")
    assert "send the code" in phone.last.text
    assert "six digits" in chat.type(phone, recovery_code)
    assert "wrong, or has been used" in chat.type(phone, used)
    assert status(trade) == "pending"

    TOTPDevice.objects.update(throttling_failure_timestamp=timezone.now() - timedelta(hours=1))
    bench.time += timedelta(minutes=3)
    assert "too late" in chat.type(phone, code := app.code())
    chat.press(phone, card, "Approve live")
    assert chat.type(phone, code) == "Approved."
    assert (status(trade), trade.decided_by) == ("approved", bench.ada)
    assert not {code, recovery_code} & {message.text for message in phone.messages}


def test_guessing_codes_is_slowed_and_then_unlinks_the_chat(bench, chat, live_card):
    phone, card, trade = live_card
    app = enrol(bench.ada)
    wrong = f"{(app.totp.token() + 1) % 10**6:06}"
    for guess in range(5):
        TOTPDevice.objects.update(throttling_failure_timestamp=timezone.now() - timedelta(hours=1))
        chat.press(phone, card, "Approve live")
        chat.type(phone, wrong)
        if guess == 3:
            assert "doubles the wait" in chat.type(phone, app.code())
    assert "has been unlinked" in phone.last.text
    assert (status(trade), AlertChannel.objects.count()) == ("pending", 0)
    assert AgentEvent.objects.latest("pk").level == "alarm"
