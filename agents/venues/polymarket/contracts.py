"""The venue's contracts, and the permissions that a wallet must give them."""

from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings

POLYGON = 137
CHAINS = {POLYGON: "Polygon", 80002: "Polygon Amoy"}


@dataclass(frozen=True, slots=True)
class Contract:
    name: str
    on_polygon: str

    def __str__(self) -> str:
        return self.name

    @property
    def setting(self) -> str:
        """The setting that gives its address in the sandbox."""
        return f"POLY_CONTRACT_{self.name.upper().replace(' ', '_').replace('.', '_')}"

    @property
    def address(self) -> str:
        return str(settings.POLY_CONTRACTS.get(self.setting, self.on_polygon))


PUSD = Contract("pUSD", "0xC011a7E12a19f7B1f670d46F03B03f3342E82DFB")
# What backs the shares of the first protocol, behind the collateral adapters.
USDC_E = Contract("USDC.e", "0x2791Bca1f2de4661ED88A30C99A7a9449Aa84174")
CONDITIONAL_TOKENS = Contract("Conditional Tokens", "0x4D97DCd97eC945f40cF65F87097ACe5EA0476045")
CTF_EXCHANGE = Contract("CTF Exchange", "0xE111180000d2663C0091e4f400237545B87B996B")
NEG_RISK_EXCHANGE = Contract("Neg Risk Exchange", "0xe2222d279d744050d28e00520010520000310F59")
NEG_RISK_ADAPTER = Contract("Neg Risk Adapter", "0xd91E80cF2E7be2e162c6513ceD06f1dD0dA35296")
COLLATERAL_ADAPTER = Contract("Collateral Adapter", "0xAdA100Db00Ca00073811820692005400218FcE1f")
NEG_RISK_COLLATERAL_ADAPTER = Contract(
    "Neg Risk Collateral Adapter", "0xadA2005600Dec949baf300f4C6120000bDB6eAab"
)
EXCHANGE_V3 = Contract("Exchange V3", "0xe3333700cA9d93003F00f0F71f8515005F6c00Aa")
POSITION_MANAGER = Contract("Position Manager", "0x006F54F7f9A22e0000CC2AB60031000000ae9fEF")
ROUTER = Contract("Router", "0x12121212006e4CD160D18e3f00711DA5c3372600")
MULTICALL = Contract("Multicall", "0xcA11bde05977b3631167028862bE2a173976CA11")

# Any allowance this large was meant to have no bound, and reads as exactly this.
UNLIMITED = Decimal(10**11)
MAX_UINT256 = 2**256 - 1
# Below this, an allowance does not cover the venue's smallest order.
LEAST_ALLOWANCE = Decimal(1)


@dataclass(frozen=True, slots=True)
class Grant:
    """Permission for a contract to spend the wallet's pUSD, or to move its shares."""

    token: Contract
    spender: Contract

    def __str__(self) -> str:
        return f"{self.token} to {self.spender}"

    @property
    def is_cash(self) -> bool:
        return self.token == PUSD

    def describe(self, amount: Decimal) -> str:
        if not self.is_cash:
            return f"Let {self.spender} move shares held in {self.token}"
        bound = "any amount of" if amount == UNLIMITED else f"up to {amount.normalize():,f}"
        return f"Let {self.spender} spend {bound} pUSD"

    def as_call(self, amount: Decimal) -> str:
        """As a block explorer or a wallet writes it."""
        if self.is_cash:
            return f"approve({self.spender.address}, {allowance_units(amount)})"
        return f"setApprovalForAll({self.spender.address}, true)"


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


def chain_id() -> int:
    return int(settings.POLY_CHAIN_ID)


def describe_chain(number: int) -> str:
    return f"{CHAINS[number]} ({number})" if number in CHAINS else f"chain {number}"


def token_contract(token: str) -> Contract:
    """The contract that keeps a token's balances. The second protocol leaves bits 40 to 103 empty."""
    return CONDITIONAL_TOKENS if int(token) >> 40 & (2**64 - 1) else POSITION_MANAGER


def to_units(amount: Decimal) -> int:
    return int(amount.scaleb(6))


def allowance_units(amount: Decimal) -> int:
    return MAX_UINT256 if amount == UNLIMITED else to_units(amount)


def from_units(units: int) -> Decimal:
    return Decimal(units).scaleb(-6)
