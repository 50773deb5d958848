from django.utils.translation import gettext_noop

from agents.messages.message import Code


class Name(Code):
    """What a row is called in other messages."""

    TRADE = gettext_noop("Trade {id}")
    ORDER = gettext_noop("Order {hash}")
    REQUEST = gettext_noop("Request {id}")
    OPERATION = gettext_noop('The {kind:word} of "{question}"')


class Proposed(Code):
    """Why a trade was queued."""

    SPARE_SHARES = gettext_noop("A late fill of {trade} left it spare shares.")
    RULE_SAYS_NEVER = gettext_noop("Its rule now says never.")
    GAIN = gettext_noop("Selling now brings {gain:at_least} more than holding.")
    LIFETIME = gettext_noop("It has been held for its lifetime of {days} days.")
    CONVERSION = gettext_noop(
        "Merging or converting frees {cash:money} now, and gives up no guaranteed payout."
    )
    MISPRICED = gettext_noop("Its prices are out of line, and the decision basis is {decision:word}.")
    AS_TRADE = gettext_noop("Proposed as {trade}.")
    RESOLVED = gettext_noop("These markets have resolved.")
    BY_PERSON = gettext_noop("{actor} asked for it.")
    REOPENING = gettext_noop("It reopens what {roll} closed.")


class NotQueued(Code):
    """Why a trade was not queued."""

    POSITION_CLOSED = gettext_noop("Position {id} is closed.")
    POSITION_BUSY = gettext_noop("{trade} of this position has not finished.")
    POSITION_CHANGED = gettext_noop("Position {id} changed while it was being priced. Ask again.")
    NOTHING_RESOLVED = gettext_noop("Nothing that is held has resolved.")
    OUTRANKED = gettext_noop("A cycle proposes at most {most}, and others rank higher.")
    WINDOW_CLOSED = gettext_noop("Its prices moved back before an order could go.")
    AGENT_CHANGED = gettext_noop("The agent's mode, rules or pauses changed while it was being priced.")
    BAD_BUDGET = gettext_noop("The budget must be above zero.")
    NO_OPPORTUNITY = gettext_noop("The feed {feed} has no opportunity {opportunity_id}.")
    # xgettext:no-python-format
    BAD_PART = gettext_noop("The part to close must be above 0% and at most 100%.")
    NOT_EXPIRED = gettext_noop("{state} Only an expired trade can be quoted again.")
    BUDGET_FOR_SALE = gettext_noop("{trade} sells, so a budget means nothing to it.")


class Waits(Code):
    """Why a trade waits for a person."""

    SECOND_APPROVAL = gettext_noop("{actor} has approved it. It needs a second person.")
    REDEMPTION_IS_MANUAL = gettext_noop("Automatic redemption is off for this agent.")
    TWO_PEOPLE = gettext_noop("At this size, two people must approve it.")
    MODE = gettext_noop("In {mode:word} mode, every trade waits for a person.")
    ABOVE_APPROVAL_AMOUNT = gettext_noop("It is above the approval amount of {approval_amount:money}.")
    RETURN_TOO_HIGH = gettext_noop(
        "At the best prices it returns {top_return:.1%}, above the ceiling of {ceiling:plain}%. The usual "
        "cause is a wrong relation: read the markets' rules before you approve it."
    )
    LOSES_IF_CANCELLED = gettext_noop("It loses money if the event is cancelled.")
    REALISES_LOSS = gettext_noop("It realises a loss of {loss:money}.")
    THIN_BOOKS = gettext_noop(
        "The books are thin: a failed leg could lose {leg_risk:money}, which is above the repair allowance "
        "of {repair_allowance:money}."
    )
    REPRICED = gettext_noop("Its rules have changed, so it was priced again.")


class Undecidable(Code):
    """Why a person's decision on a trade is refused."""

    BAD_MOVE = gettext_noop("{state} It cannot become {status:word}.")
    OVER_LIMIT = gettext_noop(
        "{trade} may cost {max_cost:money}, but {limit} leaves {amount:money}. Approve a smaller size."
    )
    NEEDS_NO_ATTENTION = gettext_noop("{state} It needs no attention.")
    ALREADY_APPROVED = gettext_noop("{actor} has already approved {trade}. It needs a second person.")
    NOT_APPROVED = gettext_noop("{state} Only an approved trade can be executed.")
    NOT_PENDING = gettext_noop("{trade} is no longer pending: {state}")
    TERMS_CHANGED = gettext_noop("The terms of {trade} have changed since you saw them. Look at it again.")


class Withdrawn(Code):
    """Why a trade ended before it started."""

    UNANSWERED = gettext_noop("Nobody approved it in time.")
    NO_WORKER = gettext_noop("No worker reached it in time.")
    PROCEEDS_FELL = gettext_noop(
        "It would now bring {proceeds:at_least}, not the {min_proceeds:at_least} approved."
    )
    BOOKS_THINNED = gettext_noop(
        "The books have thinned: a failed leg could now lose {leg_risk:money}, and {repair_allowance:money} "
        "was approved."
    )
    PROFIT_FELL = gettext_noop(
        "Prices moved: only {profit:at_least} is sure now, and at least {min_profit:at_least} was approved."
    )
    PROFIT_GONE = gettext_noop(
        "Prices moved: nothing is sure now, and at least {min_profit:at_least} was approved."
    )
    LOSES_IF_CANCELLED = gettext_noop("Prices moved: it would now lose money if the event is cancelled.")
    ALLOWANCE_LOWERED = gettext_noop(
        "Its leg risk is above the new repair allowance of {repair_allowance:money}."
    )
    NEEDS_TWO = gettext_noop("At this size, two people must now approve it.")
    ALREADY_REDEEMED = gettext_noop("Its shares have been redeemed already.")
    AGENT_FIRED = gettext_noop("Its agent was fired.")
    MARKET_RESOLVED = gettext_noop("One of its markets has resolved.")
    MARKET_RESOLVING = gettext_noop("One of its markets is being resolved.")
    RULES_CHANGED = gettext_noop("Its rules have changed. {reason}")


class Ended(Code):
    """What came of a trade that started."""

    RENEWED = gettext_noop("Holding is better than closing and reopening, so the position is renewed.")
    SPARE_SHARES = gettext_noop("Spare shares are kept, and count for nothing.")
    LEG_FAILED = gettext_noop("A leg failed. The worst case is {result:at_least}.")
    PARTLY_FILLED = gettext_noop("{part:.0%} of it was filled. The worst case is {result:at_least}.")
    ORDER_UNKNOWN = gettext_noop("Whether its order filled is not known, and the desk keeps asking. {reason}")
    MATCH_FAILED = gettext_noop("Its match failed. The venue may still confirm it, so the desk keeps asking.")
    NO_FILL_BOOKED = gettext_noop("No fill is booked. {reason}")
    NOT_SENT = gettext_noop("No order was sent.")
    UNFILLED = gettext_noop("Nothing was filled. {reason}")
    UNHEDGED = gettext_noop("{trade} left it unhedged. It can lose {loss:money}.")


class TradeEvent(Code):
    """A trade's status, and its changes."""

    STATUS = gettext_noop("{trade} is {status:word}. {reason}")
    NEEDS_ATTENTION = gettext_noop("{trade} needs attention. {reason}")
    COOLING_DOWN = gettext_noop("Cooling down after {trade} ({status:word}).")
    FAULT = gettext_noop(
        "{trade} hit an error, and may be half built. The desk keeps trying. See the server's log."
    )
    OPENING_PROPOSED = gettext_noop("{who} proposed to open {title} for a sure {profit:at_least}.")
    PROPOSED = gettext_noop("{who} proposed to {kind:word} {title}.")
    NOT_REOPENED = gettext_noop("{roll} was not reopened. {reason}")
    CHANGED = gettext_noop("{trade} ({kind:word} {title}): {status:word}. {reason}")
    CHANGED_BY = gettext_noop("{trade} ({kind:word} {title}): {status:word} by {actor}. {reason}")
