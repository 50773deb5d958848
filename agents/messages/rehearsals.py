from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Rehearsing(Code):
    """Trouble that the demo makes on request."""

    DEMO_ONLY = gettext_noop(
        "Only an agent with paper funds on the demo feed can rehearse, and {agent} is not one."
    )
    BUSY = gettext_noop("{agent} is in a rehearsal already. See it through, or stop it.")
    NONE = gettext_noop("{agent} has no rehearsal to stop.")
    FAIL_LEG = gettext_noop(
        "{actor} is rehearsing a failed leg. It strikes the next basket that is approved."
    )
    LOSE_REPLY = gettext_noop(
        "{actor} is rehearsing a lost reply. It strikes the next basket that is approved."
    )
    DISPUTE = gettext_noop("{actor} is rehearsing a dispute. It strikes as soon as a position is held.")
    STOPPED = gettext_noop("{actor} stopped the rehearsal.")
    NO_REPLY = gettext_noop("The demo gave no reply, for a rehearsal.")
    LEFT_TO_YOU = gettext_noop(
        "This is a rehearsal, so the desk leaves the repair to you. Otherwise it asks only if a repair would "
        "lose more than {repair_allowance:money}, or keeps failing."
    )
