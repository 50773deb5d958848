from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Blocked(Code):
    """Why an agent may not trade now."""

    NEEDS_REDIS = gettext_noop(
        "Live funds need a real Redis. Install redis-server or valkey-server, and restart the desk."
    )
    RESTORED = gettext_noop(
        "It was restored from a backup, and may have gone on since, so it sends nothing more."
    )
    KILL_SWITCH_SET = gettext_noop("POLY_KILL_SWITCH is set.")
    HALTED = gettext_noop("{agent} is halted. {reason}")
    NOT_RUNNING = gettext_noop("{agent} is {lifecycle:word}.")
    SHORT = gettext_noop("The venue holds less than the ledger of {agent} says. Book the difference first.")
    UNRECONCILED = gettext_noop("The ledger of {agent} has yet to be compared with the venue.")
    WITHOUT_DATABASE = gettext_noop("Halted while the database could not be used.")
    NOT_HALTED = gettext_noop(
        "NOT halted: neither the database nor the desk's home can be written to ({cause}). Stop the desk's "
        "processes, and start them with POLY_KILL_SWITCH=true."
    )
    OUTAGE = gettext_noop("The venue is taking no orders for another {seconds} s.")


class Limit(Code):
    """The limit that bounds a basket's cost, as a phrase for another message."""

    FREE_CASH = gettext_noop("the free cash")
    TRADE = gettext_noop("the limit of {amount:money} a trade")
    # xgettext:no-python-format
    PORTFOLIO_SHARE = gettext_noop("the limit of {share:plain}% of the portfolio")
    EXPOSURE = gettext_noop("the exposure limit of {amount:money}")
    EVENT = gettext_noop("the limit of {amount:money} an event")
    DAILY_LOSS = gettext_noop("the daily loss limit of {amount:money}")
    ALLOWANCE = gettext_noop("the wallet's allowance")


class Threshold(Code):
    """A basket's figure, beside what a rule asks for."""

    PROFIT = gettext_noop("Profit is {value:at_least}; the rule asks for {least:at_least}.")
    RETURN = gettext_noop("Return is {value:,.2f}%; the rule asks for {least:,.2f}%.")
    ANNUALISED_RETURN = gettext_noop("Annualised return is {value:,.2f}%; the rule asks for {least:,.2f}%.")
    LIQUIDITY = gettext_noop("Liquidity is {value:money}; the rule asks for {least:money}.")
    VOLUME = gettext_noop("Volume is {value:money}; the rule asks for {least:money}.")
    LOCK_UP = gettext_noop("Cash is locked for {days:.0f} days; the rule allows {most}.")
    BASES = gettext_noop("It rests on: {bases}. The rule allows: {allowed}.")
    NO_BASIS = gettext_noop("nothing")


class NotWorthIt(Code):
    """Why a basket's net edge rules it out."""

    NET_EDGE = gettext_noop(
        "It is not worth trading. On {outlay:money}, the net edge is {net:at_least}: {profit:at_least} of "
        "profit, less {cost_of_cash:money} for the locked cash, less {chance:.0%} of {leg_risk:money} of leg"
        " risk."
    )
    LEG_RISK = gettext_noop(
        "Uneven fills could lose {at_risk:money}, and no smaller basket that is worth trading fits the "
        "repair allowance of {allowance:money}."
    )


class ExitWithdrawn(Code):
    """Why a queued close or roll may no longer be sent."""

    ALLOWANCE_LOWERED = gettext_noop("The repair allowance has been lowered to {allowance:money}.")
    NOT_NEVER = gettext_noop("Its rule no longer says never.")
    PROOF_LOST = gettext_noop("A relation that the position rests on is no longer trusted.")
    NOT_CALLED_FOR = gettext_noop("The rules no longer call for this {kind:word}.")


class Paused(Code):
    """Why an agent leaves a market alone."""

    CLEARED = gettext_noop("{actor} cleared paused markets: {count}.")
    BUSY = gettext_noop("Trade {trade} has not finished, and holds these markets.")
    AFTER_LOSS = gettext_noop("Position {position} lost {loss:money} here. A person must clear its markets.")
