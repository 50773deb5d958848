from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Reviewing(Code):
    """Why a trade waits for the review panel, and what came of reviews and drills."""

    IN_PROGRESS = gettext_noop("The panel is still reviewing its markets' rules.")
    UNDECIDED = gettext_noop("The panel could not tell whether its markets' rules agree.")
    APPROVE_LATER = gettext_noop("{reason} Approve it once that is done.")


class ReviewEvent(Code):
    """What came of reviews and drills."""

    ELIMINATED = gettext_noop('{review} eliminated "{question}" ({reason}).')
    TOO_MANY = gettext_noop("Its proof rests on {count} relations. At most {most} can be reviewed.")
    DRILL_NAME = gettext_noop("Drill {id}")
    NAME = gettext_noop("Review {id}")
    NO_MODEL = gettext_noop(
        "No model is configured. Set DUTCHBOOK_MODEL_URL and DUTCHBOOK_MODEL, or drill workflow."
    )
    DRILL_STARTED = gettext_noop("{actor} started {drill}, in {mode} mode.")
    DRILL_STOPPED = gettext_noop("{actor} stopped {drill}.")
    FELL_BACK = gettext_noop("{review}: {reason}")
    BROKE_OFF = gettext_noop("It broke off {count} times, so a person decides.")
    VERDICT = gettext_noop("{review} of {title} is {verdict:word}. {ending}")
