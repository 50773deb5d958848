from django.utils.translation import gettext_noop

from agents.messages.message import Code

# Values that `{name:word}` translates, listed so that they reach the catalogue.
PRICES = (gettext_noop("simulated prices"), gettext_noop("recorded prices"), gettext_noop("live prices"))
SETTINGS = (
    gettext_noop("mode"),
    gettext_noop("interval"),
    gettext_noop("continuous"),
    gettext_noop("max iterations"),
    gettext_noop("sync positions"),
    gettext_noop("auto redeem"),
    gettext_noop("converts"),
)


class Hiring(Code):
    """Hiring, firing and adjusting agents."""

    CONVERTING_ON = gettext_noop("{actor} switched neg-risk converting on.")
    CONVERTING_OFF = gettext_noop("{actor} switched neg-risk converting off.")
    NEEDS_ALERTS = gettext_noop(
        "Real money needs an alert channel that works, or a half-built basket could wait unseen. Add "
        "one on the Alerts page or in DUTCHBOOK_ALERTS, and send a test. To do without, say so on the "
        "Go live page, or add --without-alerts to `wallet go-live`."
    )
    NEEDS_POLYMARKET = gettext_noop("Live funds need the polymarket feed.")
    HIRED = gettext_noop("{actor} hired {agent}: {funds:word} funds, {prices:word}, {mode:word} mode.")
    NAME_TAKEN = gettext_noop("There is already an agent named {name}.")
    ALREADY = gettext_noop("{agent} is {lifecycle:word} already.")
    REHIRED = gettext_noop("{actor} hired {agent} again.")
    FIRED = gettext_noop("{actor} fired {agent}.")
    SETTING = gettext_noop("{name:word} to {value}")
    ADJUSTED = gettext_noop("{actor} set {changed:list}.")
    BAD_FIELD = gettext_noop("{name}: {problems}")
    UNPRINTABLE_NAME = gettext_noop("A name cannot hold control characters or line breaks.")
    NUMERIC_NAME = gettext_noop("A name that is only digits would be taken for an id. Add a letter.")
    BAD_CAPITAL = gettext_noop("The capital must be above zero, and at most $1,000,000,000.")
    BAD_INTERVAL = gettext_noop("The interval must be from 0.1 seconds to 7 days.")
    NOT_RUNNING = gettext_noop("{agent} is {lifecycle:word}, so it has no cycles to run. Hire it first.")


class Halting(Code):
    """Halts and pauses, by a person or by the desk."""

    BY_PERSON_BECAUSE = gettext_noop("Halted by {who}: {reason}")
    BY_PERSON = gettext_noop("Halted by {who}.")
    SET_IN_ENVIRONMENT = gettext_noop("POLY_KILL_SWITCH is set. Unset it and restart the desk.")
    RESUMED = gettext_noop("Resumed by {actor}.")
    WHOLE_DESK = gettext_noop("{agent} has no halt of its own: the whole desk is halted. Resume the desk.")
    LATE_FILL = gettext_noop(
        "An order of {trade} filled after it had finished. Look at its position, then resume."
    )
    LAST_ATTEMPT = gettext_noop("The last was {trade} ({title}), which {status:word}. {reason}")
    GUARD_PAUSED = gettext_noop("The loop guard paused these markets, because attempts keep failing. {last}")
    GUARD_HALTED = gettext_noop("The loop guard halted it, because attempts still fail. {last}")


class Sizing(Code):
    """How a basket was sized, or why it could not be."""

    ASKED_FOR = gettext_noop("the size asked for")
    NOTHING_FITS = gettext_noop("No profitable basket fits in {amount:money}, which {limit} leaves.")
    FITS = gettext_noop("It may cost up to {amount:money}, given {limit}.")
    NO_PROFIT = gettext_noop("On fresh books there is no sure profit left.")
    NOT_AN_OPENING = gettext_noop("Only an opening can be made smaller.")
    NOT_SMALLER = gettext_noop("A smaller size must be above zero and below {max_cost:money}.")
    RULE_CHANGE = gettext_noop("A change of rules")
    RESIZED = gettext_noop("{who} cut {trade} to {max_cost:money}, for a sure {profit:at_least}.")


class Preview(Code):
    """What an agent would do under a set of rules."""

    HELD = gettext_noop("{title} (held)")
    WANTED = gettext_noop("Wanted: {outlay:money} for a sure {profit:at_least}.")
    LEFT_ALONE = gettext_noop("Left alone. {reason}")
    CLOSED_LATER = gettext_noop("Closed as soon as it can be sold. {reason}")
    KEPT = gettext_noop("Kept.")
    ROLLED = gettext_noop("Rolled. {reason}")
    CLOSED_AT_LOSS = gettext_noop(
        "A close is queued: {proceeds:at_least}, for a loss of {loss:money}. {reason}"
    )
    CLOSED_AT_PROFIT = gettext_noop(
        "A close is queued: {proceeds:at_least}, for a profit of {profit:at_least}. {reason}"
    )


class Interrupted(Code):
    """Work that an unexpected error has ended."""

    INVESTIGATION = gettext_noop("It hit an error. The desk's log has the details.")
