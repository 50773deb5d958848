"""A card's buttons, and the questions that follow them: how much, and the code for live funds."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_FLOOR, Decimal
from enum import StrEnum
from typing import NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from agents import messages
from agents.access import permissions, second_factor
from agents.access.permissions import Role
from agents.errors import Forbidden, Refused
from agents.execution import decisions
from agents.messages.access import SecondFactor
from agents.messages.chat import Chat
from agents.models import AlertChannel, Trade, TradeStatus
from agents.money import CENT, dollars
from agents.ops.alerts import text
from agents.ops.telegram import Button
from agents.platform import clock, events, locks
from agents.spreadsheets.numbers import CellError, read_number
from agents.strategy import resizing

QUESTION_LIFE = timedelta(minutes=3)
MOST_WRONG_CODES = 5
SMALLER_PARTS = (Decimal("0.75"), Decimal("0.5"), Decimal("0.25"))


class Verb(StrEnum):
    APPROVE = "approve"
    SMALLER = "smaller"
    REJECT = "reject"


class Decision(msgspec.Struct, array_like=True, frozen=True):
    """What a button stands for. Telegram keeps it, as at most 64 bytes of JSON."""

    verb: Verb
    trade_id: int
    version: int
    # The message that showed these terms. A card's own buttons cannot know it, and are pressed on it.
    card_id: int = 0
    max_cost: Decimal | None = None

    def button(self, label: str) -> Button:
        return Button(label, msgspec.json.encode(self).decode())

    @property
    def lacks_amount(self) -> bool:
        return self.verb == Verb.SMALLER and self.max_cost is None


class Question(msgspec.Struct):
    """A decision that waits for the chat's next message: its amount, or else a code."""

    decision: Decision
    until: datetime


class Reply(NamedTuple):
    text: str
    buttons: tuple[Button, ...] = ()
    is_question: bool = False


def press(channel: AlertChannel, message_id: int, data: str) -> Reply:
    forget_question(channel)
    try:
        decision = msgspec.json.decode(data, type=Decision)
    except msgspec.MsgspecError:
        raise Refused(Chat.CARD_GONE()) from None
    return _decide(channel, msgspec.structs.replace(decision, card_id=decision.card_id or message_id))


def answer(channel: AlertChannel, typed: str) -> Reply:
    """Take what was typed as the answer to the chat's question."""
    question = msgspec.convert(channel.question, Question)
    decision = question.decision
    if question.until <= clock.now():
        forget_question(channel)
        raise Refused(Chat.TOO_LATE())
    if decision.lacks_amount:
        return _decide(channel, msgspec.structs.replace(decision, max_cost=_amount(typed)))
    _trade_of(channel, decision)  # A code is not spent on terms that are gone.
    _verify(channel, typed)
    forget_question(channel)
    return _decide(channel, decision)


def awaits_code(channel: AlertChannel) -> bool:
    return bool(channel.question) and not msgspec.convert(channel.question, Question).decision.lacks_amount


def forget_question(channel: AlertChannel) -> None:
    if channel.question:
        locks.update(channel, question=None)


def _decide(channel: AlertChannel, decision: Decision) -> Reply:
    user, trade = channel.owner, _trade_of(channel, decision)
    if decision.verb == Verb.REJECT:
        decisions.reject(user, trade)
        return Reply(_("Rejected."))
    action = "approve a trade" if decision.verb == Verb.APPROVE else "resize a trade"
    permissions.require_role(user, Role.APPROVER, action, trade.agent)
    if decision.lacks_amount:
        return _ask(channel, decision, _how_much(trade, decision))
    if trade.agent.is_live and not permissions.is_verified(user) and second_factor.is_on(user):
        return _ask(channel, decision, Reply(_code_for(trade, decision)))
    if decision.verb == Verb.APPROVE:
        return Reply(_approve(user, trade, decision.version))
    assert decision.max_cost is not None
    resizing.resize(user, trade, decision.max_cost)
    forget_question(channel)
    return Reply(_("Priced again. The new terms are on a new card."))


def _trade_of(channel: AlertChannel, decision: Decision) -> Trade:
    """The trade, if this chat was shown these terms, its person may still see them, and they still stand."""
    # After a restore another trade may have this id, and then no such card is on record.
    shown = channel.cards.filter(message_id=decision.card_id).values_list("trade", "version")
    if (decision.trade_id, decision.version) not in shown:
        raise Refused(Chat.CARD_GONE())
    trade = decisions.expire_if_due(permissions.get_trade(channel.owner, decision.trade_id))
    decisions.require_pending(trade, decision.version)
    return trade


def _approve(user: User, trade: Trade, version: int) -> str:
    if decisions.approve(user, trade, version=version).status == TradeStatus.PENDING:
        return _("A second person must approve too.")
    return _("Approved.")


def _ask(channel: AlertChannel, decision: Decision, reply: Reply) -> Reply:
    locks.update(channel, question=msgspec.to_builtins(Question(decision, clock.now() + QUESTION_LIFE)))
    return reply._replace(is_question=True)


def _how_much(trade: Trade, decision: Decision) -> Reply:
    amounts = [(trade.max_cost * part).quantize(CENT, ROUND_FLOOR) for part in SMALLER_PARTS]
    buttons = (msgspec.structs.replace(decision, max_cost=each).button(dollars(each)) for each in amounts)
    words = _("Spend at most how much on %s? Choose, or type an amount in dollars.")
    return Reply(words % text.as_text(trade.title), tuple(buttons))


def _code_for(trade: Trade, decision: Decision) -> str:
    if decision.verb == Verb.APPROVE:
        words = _(
            "Live funds. To approve %(title)s for %(amount)s, send the code from your authenticator app."
        )
    else:
        words = _("Live funds. To price %(title)s at %(amount)s, send the code from your authenticator app.")
    return words % {"title": text.as_text(trade.title), "amount": dollars(decision.max_cost or trade.amount)}


def _amount(typed: str) -> Decimal:
    with suppress(CellError):
        number = read_number(typed, None)
        if number.unit in ("", "$") and abs(number.value) < 10**12:
            return number.value.quantize(CENT, ROUND_FLOOR)
    raise Refused(Chat.BAD_AMOUNT(text=text.as_text(typed, 40)))


def _verify(channel: AlertChannel, typed: str) -> None:
    """Count the person as verified for this one decision. A recovery code is not for a chat."""
    if not re.fullmatch(r"\s*\d{3}[ -]?\d{3}\s*", typed):
        raise Refused(Chat.SIX_DIGITS())
    try:
        second_factor.check(channel.owner, typed)
    except second_factor.WrongCode as refusal:
        if messages.has(str(refusal), SecondFactor.WRONG_CODE):
            _count_wrong_code(channel)
        raise
    locks.update(channel, wrong_codes=0)
    permissions.vouch_for(channel.owner)


def _count_wrong_code(channel: AlertChannel) -> None:
    """Unlink a chat that keeps guessing. Its guesses would also keep the person from logging in."""
    locks.update(channel, wrong_codes=channel.wrong_codes + 1)
    if channel.wrong_codes >= MOST_WRONG_CODES:
        AlertChannel.objects.filter(pk=channel.pk).delete()
        message = Chat.TOO_MANY_CODES(user=channel.owner, count=channel.wrong_codes)
        events.record(None, "people.channel", message, level=events.Level.ALARM)
        raise Forbidden(message)
