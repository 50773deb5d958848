from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Unsafe(Code):
    """Why nothing may open in a market."""

    FORBIDDEN = gettext_noop('The rule for "{question}" says {decision:word}.')
    RESOLVING = gettext_noop('The result of "{question}" is {resolution:word}.')
    CLOSED = gettext_noop('"{question}" is not accepting orders.')
    NO_BOOK = gettext_noop('"{question}" has no order book.')
    STALE_BOOK = gettext_noop('The book of "{question}" is stale.')
    IN_PLAY = gettext_noop('"{question}" is in play.')
    NEAR_END = gettext_noop('"{question}" ends within 15 minutes, or is past its end date.')
