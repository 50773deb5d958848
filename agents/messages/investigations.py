from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Investigator(Code):
    """Investigations, their suggestions, and people's answers. The model itself is told English."""

    NAME = gettext_noop("Investigation {id}")
    IS_A_TRADE = gettext_noop("This suggestion is a trade, not a relation.")
    IS_A_RELATION = gettext_noop("This suggestion is a relation, not a trade.")
    ACCEPTED_TRADE = gettext_noop("{actor} accepted it from {run}.")
    NO_ADVICE = gettext_noop("Write the advice that the model should follow.")
    ANSWERED = gettext_noop("{actor} answered {run}: {decision:word}.")
    NOTE_TOO_LONG = gettext_noop("Keep it to {most:,} characters.")
    DECIDED = gettext_noop("This suggestion was already {decision:word}.")
    DECIDED_BY = gettext_noop("This suggestion was already {decision:word} by {actor}.")
    NO_MODEL = gettext_noop(
        "No language model is configured. Set DUTCHBOOK_MODEL_URL and DUTCHBOOK_MODEL, and restart the desk."
    )
    BAD_QUESTION = gettext_noop("Write a question of up to {most:,} characters.")
    OTHER_FEED = gettext_noop("Those markets are not on the feed of {agent}.")
    ALREADY_ENDED = gettext_noop("{run} has already ended.")
    CANCELED = gettext_noop("Canceled by {actor}.")
    ENDED = gettext_noop("{run} ended: {status:word}.")
    TOO_MANY = gettext_noop("{count} investigations are at work already. Wait for one, or cancel one.")
    OUT_OF_STEPS = gettext_noop("It had no answer after {count} steps.")
    OUT_OF_TOKENS = gettext_noop("It used {tokens:,} tokens, of a budget of {budget:,}.")
    SUGGESTS_RELATION = gettext_noop("{run} suggests a relation, and waits for a person.")
    SUGGESTS_TRADE = gettext_noop("{run} asks to queue a trade, and waits for a person.")
