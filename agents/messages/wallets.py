from django.utils.translation import gettext_noop

from agents.messages.message import Code

# Values that `{name:word}` translates, listed so that they reach the catalogue.
AMOUNTS = (gettext_noop("The allocation"), gettext_noop("The approval amount"), gettext_noop("The budget"))
REQUEST_STATUSES = (gettext_noop("waiting"), gettext_noop("queued"))


class Funding(Code):
    """An agent's wallet and its allocation."""

    PAPER = gettext_noop("{agent} trades paper funds, and has no wallet.")
    NO_ADDRESS = gettext_noop(
        "Live funds need a wallet. Set POLY_FUNDER_ADDRESS and POLY_PRIVATE_KEY, and restart the desk."
    )
    BAD_AMOUNT = gettext_noop("{what:word} must be from $1 to {most:money}, in whole cents.")
    WALLET_TAKEN = gettext_noop(
        "The wallet {address} already belongs to {other}. If that agent is not running, start it with "
        "`dutchbook agents hire {other}`."
    )
    WALLET_JUST_TAKEN = gettext_noop("The wallet {address} already belongs to another agent.")
    TOO_LITTLE = gettext_noop(
        "The wallet holds {cash:money} in pUSD, and the allocation is {capital:money}. Deposit the rest, or "
        "lower the allocation."
    )
    OPENED = gettext_noop(
        "Allocated {capital:money} of the {cash:money} in {address}. Holdings that were already there: "
        "{holdings}. Its limits are {max_trade:money} a trade and {max_exposure:money} in all."
    )
    ALLOCATED = gettext_noop("{actor} set the allocation to {amount:money}.")
    NOT_SPARE = gettext_noop(
        "That takes {amount:money} more, and the wallet has {spare:money} to spare. Deposit the rest, and "
        "book the deposit first."
    )
    NOT_FREE = gettext_noop("That takes back {amount:money}, and only {free:money} is free.")
    UNCONFIRMED = gettext_noop('To go live, confirm with the words "{words}".')
    WENT_LIVE = gettext_noop(
        "{actor} went live: {agent} may use {allocation:money} of real money in {address}. Polymarket places"
        " this server in {place}."
    )
    WITHOUT_ALERTS = gettext_noop("They chose to do without alerts.")
    PAPER_BANKROLL = gettext_noop("Funded with {capital:money} of paper money.")


class Allowance(Code):
    """A wallet's approvals, and the requests to sign them."""

    LACKING = gettext_noop(
        "The wallet lacks approvals that trading needs. An admin can sign them on the Wallet page."
    )
    NO_ACCOUNT = gettext_noop("{agent} is {lifecycle:word}, and has not opened its account yet.")
    SIGNING = gettext_noop("{actor} told the server to sign {request}.")
    WITHDRAWN = gettext_noop("{actor} withdrew {request}.")
    NO_REQUEST = gettext_noop("{agent} has no approval request {request_id}.")
    NOT_WAITING = gettext_noop("{request} is {status:word}, so it is not waiting for a signature.")
    BEING_SIGNED = gettext_noop("{request} is being signed. Ask again when it has finished.")
    ASKED = gettext_noop("{who} asks for a signature on {request}.")
    UNLIMITED = gettext_noop("each allowance unlimited")
    LIMITED = gettext_noop("each allowance {amount:money}")
    SPENDING_CAP = gettext_noop("a spending cap of {amount:money}")
    REQUEST = gettext_noop("request {id} ({parts:list})")
    READY = gettext_noop("The wallet is ready to trade.")
    SIGNED_IN_BROWSER = gettext_noop("{actor} signed request {id} in a browser.")
    NO_SUCH_PERMIT = gettext_noop("{request} asks for no such permit. Load the page again.")
    NOT_A_PLAIN_WALLET = gettext_noop(
        "Only a plain wallet can sign in a browser. The other types go through the relayer."
    )
    RETRYING = gettext_noop("{reason} It will be tried again.")
    FAILED = gettext_noop("{request} was not completed. {reason}")
    IN_EFFECT = gettext_noop("{request} is signed and in effect.")
    UNCHECKED = gettext_noop("The wallet's approvals have not been read yet.")


class Difference(Code):
    """Booking a difference between the wallet and the ledger."""

    NONE = gettext_noop("{agent} has no difference to book.")
    TRADE_UNDER_WAY = gettext_noop(
        "A trade is moving the balances. Book the difference when it has finished."
    )
    CHANGED = gettext_noop("The difference has changed since it was shown. Look at it again.")
    BOOKED = gettext_noop("{actor} booked a difference. {gaps}")
    SOLD_ELSEWHERE = gettext_noop(
        "The agent's shares here were sold or moved outside the desk. A person must clear the pause."
    )
    MARKETS_PAUSED = gettext_noop(
        "The markets of the shares that left are paused, so that they are not bought back."
    )
