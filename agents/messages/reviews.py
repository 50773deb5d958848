from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Reviewing(Code):
    """Why a trade waits for the review panel, and what came of reviews and drills."""

    IN_PROGRESS = gettext_noop("The panel is still reviewing its markets' rules.")
    UNDECIDED = gettext_noop("The panel could not tell whether its markets' rules agree.")
    APPROVE_LATER = gettext_noop("{reason} Approve it once that is done.")
