from django.utils.translation import gettext_noop

from agents.messages.message import Code

# Values that `{name:word}` translates, listed so that they reach the catalogue.
OPERATIONS = (gettext_noop("merge"), gettext_noop("convert"))


class OrderEvent(Code):
    """What happened to an order or its fills."""

    LOW_FILL_RATE = gettext_noop("Only {filled} of the last {recent} orders filled. {reason}")
    FILL_FAILED = gettext_noop('A fill in "{question}" matched and then failed. It has been reversed.')
    VOID_FILLED = gettext_noop('{order} in "{question}" was declared void, but it filled. It is now booked.')
    CONFIRMED_LATE = gettext_noop(
        '{order} in "{question}" had failed, but the venue has confirmed it. It is now booked.'
    )
    SPARE_KEPT = gettext_noop(
        "The spare shares that a late fill of {trade} left are not being sold. {reason}"
    )
    POSITION_CAN_LOSE = gettext_noop("{cause} The position can lose {loss:money}.")
    UNSIGNED = gettext_noop("An order of {trade} was not sent. {reason}")
    NOTHING_TO_SETTLE = gettext_noop(
        "{order} is {order_status:word}, and {trade} is {trade_status:word}: there is nothing to settle."
    )
    TOO_RECENT = gettext_noop("{order} is recent, and may still settle by itself. Give it a few minutes.")
    DECLARED_VOID = gettext_noop("{actor} declared it void. {reason}")
    VOIDED = gettext_noop("{order}: {reason}")
    FILL_UNSETTLED = gettext_noop('A fill in "{question}" was not seen to settle. It has been reversed.')
    UNKNOWN = gettext_noop(
        'An order in "{question}" may or may not have reached the venue. It will not be sent again.'
    )
    RESULT_UNKNOWN = gettext_noop(
        'An order in "{question}" reached the venue, and what came of it is not known. {reason}'
    )
    NOT_SETTLED = gettext_noop('An order in "{question}" has matched, and has not been seen to settle.')


class Repair(Code):
    """Why a half-built basket needs attention, and what is done about it."""

    OBSTACLE_PASSED = gettext_noop("What held it up has passed.")
    ORDER_UNSETTLED = gettext_noop("An order is not settled, so what is held is not known. Settle it first.")
    CHOICES = gettext_noop("The choices now are: {names}.")
    CHOSEN = gettext_noop("{actor} chose to {repair:word} it.")
    NO_PRICES = gettext_noop("It is half built, and its repairs cannot be priced. {reason}")
    LEG_FAILED = gettext_noop("A leg failed, and what is held can lose.")
    EXHAUSTED = gettext_noop("{repairs} repairs have not hedged it.")
    NONE_HELPS = gettext_noop("No repair would help.")
    OVER_ALLOWANCE = gettext_noop("The best repair is beyond the allowance of {repair_allowance:money}.")
    PRICES_MOVED = gettext_noop("Prices moved before it could {repair:word}.")
    CHOOSE_AGAIN = gettext_noop("{cause} Choose again.")
    NO_CASH = gettext_noop("There is not enough free cash to {repair:word}.")
    STARTED = gettext_noop("Repairing {trade}: {repair:word}, for a worst case of {result:at_least}.")


class Redeeming(Code):
    """What came of a redemption, a merge or a conversion."""

    NOT_PAID_OUT = gettext_noop('The venue has not yet paid out "{question}".')
    PAPER_MISMATCH = gettext_noop("{operation} did not leave the paper balances as planned.")
    DIFFERENCE = gettext_noop("The wallet and the ledger disagree about these shares. Book that first.")
    EXTERNAL_SHARES = gettext_noop(
        "It would also redeem shares that the desk did not buy. Redeem this market on Polymarket, and the "
        "desk will book its own part."
    )
    FAILED = gettext_noop("{operation} failed. {reason}")
    PAID = gettext_noop("It paid {paid:money}.")
    DONE_ELSEWHERE = gettext_noop(
        "Resolved shares were redeemed outside the desk, for {paid:money}. That is now booked."
    )
    NEVER_SHOWN = gettext_noop("The chain never showed it.")
