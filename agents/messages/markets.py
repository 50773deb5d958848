from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Catalogue(Code):
    """Feeds and their stored markets."""

    ADDRESS_COUNT = gettext_noop("Give from 1 to {most} Polymarket addresses, slugs or market ids.")
    UNKNOWN_ADDRESS = gettext_noop("The catalogue of {feed} has no market or event at {address}.")
    UNKNOWN_FEED = gettext_noop("{name} is not a feed. Use demo, polymarket, or the folder of a recording.")
    DISPUTED = gettext_noop('The result of "{question}" is disputed. Its cash may be days late.')
    UNKNOWN_MARKETS = gettext_noop("The feed {feed} has no market {ids}.")
    FEED_PROBLEM = gettext_noop("{feed}: {problem}")
    FEED_RECOVERED = gettext_noop("{feed}: reading again.")


class Trust(Code):
    """Changes to the trust in a relation, and why it cannot be trusted."""

    CHANGED_SINCE_SEEN = gettext_noop(
        "The relation or its markets' rules have changed since you saw them. Look at it again."
    )
    REASON_NEEDED = gettext_noop(
        "Say in a sentence or two why this relation holds, so that others can check it."
    )
    CONFIRMED = gettext_noop("{actor} confirmed: {relation}")
    ADDED = gettext_noop("{actor} added: {relation}")
    SETTLED_AGAINST = gettext_noop("Its markets have settled in a way that contradicts it.")
    CORRECT_IT = gettext_noop("{contradiction} Correct it, or first distrust the one that is wrong.")
    IT_SAID = gettext_noop("{contradiction} It said: {reason}")
    NO_OUTCOME = gettext_noop(
        "No outcome satisfies both it and the trusted relations, which say: {relations}"
    )
    RULES_OUT = gettext_noop(
        "Together with the trusted relations, it would make it impossible that {outcome}."
    )
    SUGGESTION_NEEDS_REASON = gettext_noop(
        "Say in a sentence why this relation holds, so that others can check it."
    )
    REPLACES_DISTRUSTED = gettext_noop("It replaces a relation that a person distrusted.")
    READER_SUSPENDED = gettext_noop("The {reader} reader is suspended: a settlement contradicted it.")
    LOST = gettext_noop("A relation that it rests on is no longer trusted: {relation}")
    DISMISSED = gettext_noop("{actor} dismissed “{first}” and “{second}” as not related.")
    DISTRUSTED = gettext_noop("{actor} distrusted: {relation}")
    SUSPENDED_ONE = gettext_noop("Suspended 1 relation. {reason}")
    SUSPENDED = gettext_noop("Suspended {count} relations. {reason}")
    REWRITTEN = gettext_noop('The text of "{question}" has changed.')
    RESULTS_CONTRADICT = gettext_noop("The results contradict this: {relation}")
    REINSTATED = gettext_noop("{actor} reinstated the {reader} reader.")
