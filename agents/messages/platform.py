from django.utils.translation import gettext_noop

from agents.messages.message import Code


class AgentState(Code):
    """An agent's lifecycle, and why its wallet cannot be used."""

    MOVED = gettext_noop("{agent} is {state:word}. {reason}")
    NO_WALLET = gettext_noop("{agent} has no wallet. {reason}")
    OTHER_CHAIN = gettext_noop(
        "The account of {agent} is on {own}, and POLY_CHAIN_ID names {configured}. Give each a "
        "DUTCHBOOK_HOME of its own."
    )


class StaleForm(Code):
    """A form was opened before someone else changed what it edits."""

    FIELD = gettext_noop("{field} is now {value}")
    CHANGED = gettext_noop(
        "This was changed after you opened the form: {fields:list}. Nothing was saved. Open the page again, "
        "and repeat your change."
    )
