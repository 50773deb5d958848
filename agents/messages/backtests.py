from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Missed(Code):
    """Why a backtest made nothing of an opportunity, or less than another did."""

    TAPE_ENDED = gettext_noop("The recording ended first.")
    TRADE_ENDED = gettext_noop("Trade {number}: {status:word}. {reason}")
    NOT_WEIGHED = gettext_noop("It was gone before the agent could weigh it.")
    NOT_PROPOSED = gettext_noop("No such trade was proposed.")
    OTHER_TERMS = gettext_noop("It was traded at other prices or sizes.")


class Variant(Code):
    """The name of one of the replays that a backtest compares."""

    DELAY = gettext_noop("{seconds} s")
    CURRENT = gettext_noop("Current rules")
    AT_DELAY = gettext_noop("{name}, {delay}")


class Backtesting(Code):
    """Why a backtest or a recording did not start, or did not end."""

    NOT_A_FIELD = gettext_noop("{name} cannot be swept: it is not a threshold or a limit.")
    TOO_FEW_VALUES = gettext_noop("A sweep needs two values or more, such as 0.5, 1, 2.")
    THOUSANDS = gettext_noop("Commas separate the values of a sweep, so write 1000 and not 1,000.")
    TOO_MANY = gettext_noop("That makes {count} replays, and at most {most} can be compared.")
    BUSY = gettext_noop("Another backtest is running. Wait for it, or stop it.")
    RECORDING_BUSY = gettext_noop("A recording is already being made. Wait for it, or stop it.")
    STILL_RECORDING = gettext_noop("That recording is still being made. Wait for it, or stop it.")
    IN_USE = gettext_noop("A backtest is replaying that recording. Wait for it, or stop it.")
    NO_RECORDING = gettext_noop("There is no recording named {name}.")
    NO_BACKTEST = gettext_noop("There is no backtest {id}.")
    OTHER_FEED = gettext_noop("That is a recording of {recorded}, and this agent trades {feed}.")
    UNRECORDABLE = gettext_noop("This agent's feed is a recording already.")
    NO_DESK_RELATIONS = gettext_noop("The desk has no {feed} feed, and so no relations for this recording.")
    DISK_FULL = gettext_noop("Less than {gigabytes} GB of disk is free, and the desk needs that for itself.")
    READ_FAILED = gettext_noop("A read failed at {at} UTC, and is being tried again: {problem}")
    INTERRUPTED = gettext_noop("It was interrupted, as when the desk stops.")
    IN_REPLAY = gettext_noop("With {name}: {problem}")
    FAILED = gettext_noop("The backtest failed: {cause}")


class Note(Code):
    """What to know when reading a backtest."""

    FUNDS = gettext_noop("Paper funds of {bankroll:money} on {prices:word}, from {start} to {end} UTC.")
    SEEN = gettext_noop(
        "Opportunities seen: {count}. Each order took {latency} s, plus the venue's delay in a game in play."
    )
    PROFIT = gettext_noop(
        "Profit is what was realised, plus what is still held: at its worst case, or unhedged at its bids."
    )
    HALTED = gettext_noop("With {name}, the agent was halted. {reason}")
    HOLDOUT = gettext_noop(
        # xgettext:no-python-format
        "The last {percent:plain}% of the recording, from {start} UTC, is held out. Choose by the profit "
        "before it, and then see whether the choice holds."
    )
    RELATIONS = gettext_noop("Relations from people: {added} added, {distrusted} distrusted or suspended.")
    NOBODY_REACTS = gettext_noop(
        "Nobody in the recording reacts to these orders, so real results would be lower."
    )


class Subject(Code):
    """What a backtest compares."""

    DELAYS = gettext_noop("Approval delays")
    SWEEP = gettext_noop("Values of {field}, approved after {seconds} s")
    FILE = gettext_noop("{name} against the current rules, approved after {seconds} s")
