from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Meaning(Code):
    """What a relation says of its markets."""

    OUTCOME = gettext_noop("“{question}” resolves {side}")
    OTHERS = gettext_noop("and {count} more")
    IMPLIES = gettext_noop("If {first}, then {second}.")
    EQUIVALENT = gettext_noop("{first} if, and only if, {second}.")
    AT_MOST_ONE = gettext_noop("At most one of these happens: {all:list}.")
    AT_LEAST_ONE = gettext_noop("At least one of these happens: {all:list}.")
    EXACTLY_ONE = gettext_noop("Exactly one of these happens: {all:list}.")
