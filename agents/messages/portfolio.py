from django.utils.translation import gettext_noop

from agents.messages.message import Code


class PositionNews(Code):
    """What has happened to a position."""

    SHARES_LEFT = gettext_noop("{shares:plain} of its shares left the wallet, so it may no longer be hedged.")
    PROOF_LOST = gettext_noop(
        "{title} is no longer sure, and now counts for what it would sell for. A relation that it rests on "
        "is not trusted: {relation}"
    )
    PROOF_RESTORED = gettext_noop("The relations that {title} rests on are trusted again.")
    ENDED_IN_LOSS = gettext_noop("{title} ended with a loss of {amount:money}.")
    ENDED_IN_PROFIT = gettext_noop("{title} ended with a profit of {amount:money}.")


class Unsellable(Code):
    """Why a position, or a part of it, cannot be sold now."""

    BELOW_MINIMUM = gettext_noop(
        'An order in "{question}" needs {shares:plain} shares, so at least that many must be sold, and as '
        "many kept."
    )
    THIN_BOOK = gettext_noop('The book of "{question}" is too thin to take all the shares.')
    NO_BIDS = gettext_noop("Nobody is bidding for anything that the position holds.")


class Reconciliation(Code):
    """How the venue's balances differ from the ledger's."""

    RESERVED = gettext_noop(
        "Part of the missing {amount:money} is reserved. Cancel the approved trades first."
    )
    SHORT = gettext_noop("The venue holds less than the ledger says, so nothing will open. {details}")
    COVERED = gettext_noop("The venue holds all that the ledger says again. {details}")
    AGREED = gettext_noop("The venue and the ledger agree again.")
    MORE = gettext_noop("The venue has {amount:plain} {asset} more than the ledger.")
    LESS = gettext_noop("The venue has {amount:plain} {asset} less than the ledger.")
    DOLLARS = gettext_noop("dollars")
    SHARES = gettext_noop('{side} shares of "{question}"')
    TOKEN = gettext_noop("shares of token {token}")
    REWARDED = gettext_noop("Polymarket paid {amount:money} in rewards.")


class Export(Code):
    """Why records cannot be exported as asked."""

    UNKNOWN = gettext_noop("There is no export called {name}. There are: {names}.")
    NOT_A_YEAR = gettext_noop('"{text}" is not a year, such as 2026.')
    NOT_A_MONTH = gettext_noop('"{text}" is not a month, such as 2026-03.')
    YEAR_AND_MONTH = gettext_noop("Give a year or a month, not both.")
    MIXED_FUNDS = gettext_noop(
        "Paper and live gains do not belong in one file, so name an agent. The live ones are: {agents}."
    )
