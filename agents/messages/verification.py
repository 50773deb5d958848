from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Verification(Code):
    """Why a relation may not be traded with no person, and changes to that."""

    WAITS = gettext_noop("It rests on a relation that is not verified: read its proof before you approve it.")
    CONTRADICTED = gettext_noop(
        "Relations worded like this one now wait for a person, as a settlement contradicted it: {relation}"
    )
    FORGOTTEN = gettext_noop("{actor} dropped the verdict on relations worded like this one: {relation}")
