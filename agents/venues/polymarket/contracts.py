"""The venue's contracts on Polygon, and the permissions that a wallet must give them."""

from dataclasses import dataclass
from decimal import Decimal

CHAIN_ID = 137

PUSD = "0xC011a7E12a19f7B1f670d46F03B03f3342E82DFB"
# What backs the shares of the first protocol, behind the collateral adapters.
USDC_E = "0x2791Bca1f2de4661ED88A30C99A7a9449Aa84174"
CONDITIONAL_TOKENS = "0x4D97DCd97eC945f40cF65F87097ACe5EA0476045"
CTF_EXCHANGE = "0xE111180000d2663C0091e4f400237545B87B996B"
NEG_RISK_EXCHANGE = "0xe2222d279d744050d28e00520010520000310F59"
NEG_RISK_ADAPTER = "0xd91E80cF2E7be2e162c6513ceD06f1dD0dA35296"
COLLATERAL_ADAPTER = "0xAdA100Db00Ca00073811820692005400218FcE1f"
NEG_RISK_COLLATERAL_ADAPTER = "0xadA2005600Dec949baf300f4C6120000bDB6eAab"
EXCHANGE_V3 = "0xe3333700cA9d93003F00f0F71f8515005F6c00Aa"
POSITION_MANAGER = "0x006F54F7f9A22e0000CC2AB60031000000ae9fEF"
ROUTER = "0x12121212006e4CD160D18e3f00711DA5c3372600"
MULTICALL = "0xcA11bde05977b3631167028862bE2a173976CA11"

NAMES = {
    PUSD: "pUSD",
    CONDITIONAL_TOKENS: "Conditional Tokens",
    CTF_EXCHANGE: "CTF Exchange",
    NEG_RISK_EXCHANGE: "Neg Risk Exchange",
    NEG_RISK_ADAPTER: "Neg Risk Adapter",
    COLLATERAL_ADAPTER: "Collateral Adapter",
    NEG_RISK_COLLATERAL_ADAPTER: "Neg Risk Collateral Adapter",
    EXCHANGE_V3: "Exchange V3",
    POSITION_MANAGER: "Position Manager",
    ROUTER: "Router",
}

# Any allowance this large was meant to have no bound, and reads as exactly this.
UNLIMITED = Decimal(10**11)
# Below this, an allowance does not cover the venue's smallest order.
LEAST_ALLOWANCE = Decimal(1)


@dataclass(frozen=True, slots=True)
class Grant:
    """Leave for a contract to spend a bounded amount of pUSD, or to move the wallet's shares."""

    token: str
    spender: str

    def __str__(self) -> str:
        return f"{NAMES[self.token]} to {NAMES[self.spender]}"

    @property
    def is_cash(self) -> bool:
        return self.token == PUSD

    def describe(self, amount: Decimal) -> str:
        if self.is_cash:
            return f"Let {NAMES[self.spender]} spend up to {amount.normalize():,f} pUSD"
        return f"Let {NAMES[self.spender]} move shares held in {NAMES[self.token]}"

    def as_call(self, amount: Decimal) -> str:
        """As a block explorer or a wallet writes it."""
        if self.is_cash:
            return f"approve({self.spender}, {to_units(amount)})"
        return f"setApprovalForAll({self.spender}, true)"


# The order book still checks the old Neg Risk Adapter, which the SDK's own set-up leaves out. The desk
# never splits cash into shares, so the collateral adapters and the Router get no pUSD.
_TRADING = (CTF_EXCHANGE, NEG_RISK_EXCHANGE, NEG_RISK_ADAPTER)
GRANTS = (
    *(Grant(PUSD, spender) for spender in (*_TRADING, EXCHANGE_V3)),
    *(
        Grant(CONDITIONAL_TOKENS, each)
        for each in (*_TRADING, COLLATERAL_ADAPTER, NEG_RISK_COLLATERAL_ADAPTER)
    ),
    *(Grant(POSITION_MANAGER, spender) for spender in (EXCHANGE_V3, ROUTER)),
)
GRANTS_BY_NAME = {str(grant): grant for grant in GRANTS}


def token_contract(token: str) -> str:
    """The contract that keeps a token's balances. The second protocol leaves bits 40 to 103 empty."""
    return CONDITIONAL_TOKENS if int(token) >> 40 & (2**64 - 1) else POSITION_MANAGER


def to_units(amount: Decimal) -> int:
    return int(amount.scaleb(6))


def from_units(units: int) -> Decimal:
    return Decimal(units).scaleb(-6)
