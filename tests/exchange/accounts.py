"""What each wallet holds and has approved on chain, in millionths."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

CTF_EXCHANGE = "0xe111180000d2663c0091e4f400237545b87b996b"
NEG_RISK_EXCHANGE = "0xe2222d279d744050d28e00520010520000310f59"
NEG_RISK_ADAPTER = "0xd91e80cf2e7be2e162c6513ced06f1dd0da35296"
EXCHANGE_V3 = "0xe3333700ca9d93003f00f0f71f8515005f6c00aa"
SPENDERS = (CTF_EXCHANGE, NEG_RISK_EXCHANGE, NEG_RISK_ADAPTER, EXCHANGE_V3)


def install(exchange):
    exchange.accounts = Accounts()


def millionths(amount):
    return int(Decimal(amount).scaleb(6))


def spenders_of(market):
    """The contract that settles a market's orders, and then any other whose approval the CLOB checks."""
    if market.version == "v2":
        return (EXCHANGE_V3,)
    return (NEG_RISK_EXCHANGE, NEG_RISK_ADAPTER) if market.neg_risk else (CTF_EXCHANGE,)


@dataclass
class Account:
    """Addresses are in lower case."""

    cash: int = 0
    shares: dict = field(default_factory=lambda: defaultdict(int))
    allowances: dict = field(default_factory=lambda: defaultdict(int))
    operators: set = field(default_factory=set)
    session_keys: set = field(default_factory=set)
    # The CLOB's own copy of `shares`, which changes only when a client asks it to look again.
    shares_seen: dict = field(default_factory=lambda: defaultdict(int))


class Accounts:
    def __init__(self):
        self._accounts = defaultdict(Account)
        # Of every settlement, by transaction hash, as JSON-RPC gives them.
        self.receipts = {}

    def __getitem__(self, address):
        return self._accounts[address.lower()]

    def __iter__(self):
        return iter(list(self._accounts.values()))

    def fund(self, address, dollars, approved=True):
        account = self[address]
        account.cash += millionths(dollars)
        if approved:
            account.allowances.update(dict.fromkeys(SPENDERS, millionths(10**9)))
            account.operators.update(SPENDERS)
        return account
