from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Channel(Code):
    """Changes to a person's own alert channels, and why one is refused."""

    ADDED = gettext_noop("{user} now gets alerts by {service:word}, at {label}.")
    REMOVED = gettext_noop("{user} no longer gets alerts by {service:word}.")
    NONE = gettext_noop("You have no channel of your own yet. Add one first.")
    NO_MAIL = gettext_noop("The desk has no mail server. Set DUTCHBOOK_MAIL, and restart the desk.")
    BAD_MAIL = gettext_noop("That is not one mail address. Write it like ada@example.com.")
    BAD_WEBHOOK = gettext_noop(
        "That is not a Slack webhook. Its address starts with https://hooks.slack.com/services/."
    )


class Chat(Code):
    """The Telegram bot, and why it refuses something."""

    OFF = gettext_noop("The desk has no bot. Set DUTCHBOOK_TELEGRAM_TOKEN, and restart the desk.")
    NOT_CONNECTED = gettext_noop("The bot has not reached Telegram yet. Run dutchbook doctor to see why.")
    FAILING = gettext_noop("The chat bot gets no messages from Telegram.")
    UNREACHABLE = gettext_noop("Telegram does not answer ({error}).")
    BAD_TOKEN = gettext_noop("Telegram does not know the token in DUTCHBOOK_TELEGRAM_TOKEN.")
    CONFLICT = gettext_noop("Another program, or a webhook, takes this bot's messages.")
    REFUSED = gettext_noop("Telegram refused: {description}")
    CODE_EXPIRED = gettext_noop("That link has expired. Make a new one on the Alerts page.")
    CARD_GONE = gettext_noop("This card is out of date, so nothing was done.")
    TOO_LATE = gettext_noop("That came too late, so nothing was done. Press the button again.")
    SIX_DIGITS = gettext_noop("Send the six digits that your authenticator app shows.")
    TOO_MANY_CODES = gettext_noop(
        "The Telegram chat of {user} sent {count} wrong codes in a row, and has been unlinked."
    )
    BAD_AMOUNT = gettext_noop("“{text}” is not a clear amount. Write it like 1250.50.")
