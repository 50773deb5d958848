from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Database(Code):
    """Why the database cannot be used."""

    LOCKED = gettext_noop("The database is locked: another program has kept a write open.")
    FULL = gettext_noop("The database's disk is full.")
    DAMAGED = gettext_noop("The database is damaged.")
    UNWRITABLE = gettext_noop("The database cannot be written to.")
    ABSENT = gettext_noop("The database does not answer.")


class Health(Code):
    """What is wrong with the desk's processes, feeds and work, and its recovery."""

    UNEXPECTED = gettext_noop("An unexpected {error}. See the log.")
    NOT_RUNNING = gettext_noop("{process:word} is not running.")
    NO_REDIS = gettext_noop("Redis does not answer, so no task gets through.")
    NO_CATALOGUE = gettext_noop("The {feed} feed's catalogue cannot be read.")
    NO_PRICES = gettext_noop("The {feed} feed gives no prices.")
    SCAN_FAILING = gettext_noop("Scanning the {feed} feed keeps failing.")
    CYCLES_FAILING = gettext_noop("The cycles of agent {agent} keep failing.")
    TRADE_FAILING = gettext_noop("{trade} keeps failing.")
    RECOVERED = gettext_noop("Every process and feed is at work again.")
    DATABASE_RECOVERED = gettext_noop("The database can be used again. What had stopped the desk: {cause}")


class Upkeep(Code):
    """Scheduled jobs, alerts, restores and trials."""

    SEE_LOG = gettext_noop("See the server's log.")
    FAILED = gettext_noop("The {job:word} failed. {reason}")
    NO_CHANNEL = gettext_noop("There is no channel. Set DUTCHBOOK_ALERTS, and restart the desk.")
    ALERT_TEST = gettext_noop("{actor} is testing the alerts.")
    RESTORED = gettext_noop(
        "The desk was restored from a backup. Check its positions, rules and people, and then resume."
    )
    BACKUP_NAME = gettext_noop("The backup is {name}.")
    RESTORE_BEGUN = gettext_noop("A restore was begun.")
    RESTORED_WAITING = gettext_noop("It was restored from a backup, and may have run since.")
    RESTORED_UNDER_WAY = gettext_noop("It was restored from a backup, and is wound up.")
    TRIAL_STARTED = gettext_noop("{actor} started a trial.")
    TRIAL_HERE = gettext_noop("A trial is running here.")
    TRIAL_TRADE = gettext_noop("{actor} is running a trial of the wallet.")
    TRIAL_UNAPPROVED = gettext_noop("The trial could not approve it.")
