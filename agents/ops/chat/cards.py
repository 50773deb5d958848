"""Keeps each chat's cards in step with the trades that wait for its person.

New terms always get a new message, so that a button never changes its meaning under a finger.
"""

from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.access.permissions import Role
from agents.models import AlertChannel, ChatCard, Topic, Trade, TradeStatus
from agents.ops import telegram
from agents.ops.alerts import delivery
from agents.ops.alerts.delivery import Recipient
from agents.ops.chat import card_text
from agents.ops.chat.decisions import Decision, Verb
from agents.ops.telegram import Keyboard, TelegramError
from agents.platform import clock, locks
from agents.research.cards import Card, cards_of


def refresh_all() -> None:
    for channel in AlertChannel.objects.chats().filter(busy_until__lte=clock.now()):
        preferences = channel.preferences
        try:
            with (
                translation.override(preferences.language),
                timezone.override(ZoneInfo(preferences.time_zone)),
            ):
                _refresh(channel)
        except TelegramError as error:
            delivery.back_off(Recipient(channel), str(error), error.retry_after)


def _refresh(channel: AlertChannel) -> None:
    """Edit the cards that have changed, and send one more: Telegram takes about a message a second."""
    visible = Trade.objects.filter(agent__in=permissions.visible_agents(channel.owner))
    if shown := list(channel.cards.all()):
        by_trade = {card.trade.pk: card for card in cards_of(visible.filter(chat_cards__channel=channel))}
        for row in shown:
            _update(channel, row, by_trade.get(row.trade_id))
    if channel.hears(Topic.PROPOSALS):
        _send_next(channel, visible)


def _send_next(channel: AlertChannel, visible: QuerySet[Trade]) -> None:
    sent = channel.cards.filter(trade=OuterRef("pk"), version=OuterRef("version"))
    unsent = visible.filter(~Exists(sent), status=TradeStatus.PENDING).exclude(expires_at__lte=clock.now())
    # Live funds first, and of those, terms that have just changed.
    for card in cards_of(unsent.order_by("agent__funds", "-version", "-priority", "pk")[:1]):
        trade, keyboard = card.trade, _keyboard(channel, card.trade)
        terms, footer = card_text.terms(card), card_text.before_deciding(card)
        message_id = telegram.send_html(int(channel.address), f"{terms}\n\n{footer}", keyboard)
        channel.cards.create(
            trade=trade,
            version=trade.version,
            message_id=message_id,
            terms=terms,
            footer=footer,
            has_buttons=bool(keyboard),
        )
        if channel.failures:
            AlertChannel.objects.filter(pk=channel.pk).update(failures=0)


def _update(channel: AlertChannel, row: ChatCard, card: Card | None) -> None:
    keyboard: Keyboard = []
    if card is None:
        footer = _("This agent is no longer shared with you.")
    elif card.trade.version != row.version:
        footer = _("These terms have been replaced.")
    elif card.trade.status != TradeStatus.PENDING:
        footer = card_text.outcome(card.trade)
    else:
        footer, keyboard = card_text.before_deciding(card), _keyboard(channel, card.trade)
    if (footer, bool(keyboard)) != (row.footer, row.has_buttons):
        try:
            telegram.edit_html(int(channel.address), row.message_id, f"{row.terms}\n\n{footer}", keyboard)
        except TelegramError as error:
            if error.status != 400:  # The person has deleted the message, or it reads so already.
                raise
        locks.update(row, footer=footer, has_buttons=bool(keyboard))
    if card is None or card.trade.version != row.version or card.trade.is_finished:
        row.delete()


def _keyboard(channel: AlertChannel, trade: Trade) -> Keyboard:
    if permissions.role_of(channel.owner) < Role.APPROVER:
        return []
    labels = {
        Verb.APPROVE: _("Approve live") if trade.agent.is_live else _("Approve"),
        **({Verb.SMALLER: _("Smaller")} if trade.is_opening else {}),
        Verb.REJECT: _("Reject"),
    }
    return [[Decision(verb, trade.pk, trade.version).button(label) for verb, label in labels.items()]]
