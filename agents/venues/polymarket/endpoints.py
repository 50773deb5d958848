from dataclasses import dataclass, field

from django.conf import settings

# The sandbox publishes no Data API and no geoblock, and its node is the user's to name.
_SANDBOX = {
    "gamma": "https://gamma-api-preprod.polymarket.dev",
    "clob": "https://nex.preprod.defi.euw2.polymarket.sh",
    "market_stream": "wss://nex-ws.preprod.defi.euw2.polymarket.sh/ws/market",
    "user_stream": "wss://nex-ws.preprod.defi.euw2.polymarket.sh/ws/user",
    "relayer": "https://relayer-preprod.polymarket.dev",
    "data": "",
    "geoblock": "",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoints:
    """Where the venue's services are. Every connection to the venue takes its address from here."""

    gamma: str = "https://gamma-api.polymarket.com"
    clob: str = "https://clob.polymarket.com"
    market_stream: str = "wss://ws-subscriptions-clob.polymarket.com/ws/market"
    user_stream: str = "wss://ws-subscriptions-clob.polymarket.com/ws/user"
    # Without the version: routes begin with /v2. In the sandbox, this and the geoblock may be empty.
    data: str = "https://data-api.polymarket.com"
    relayer: str = "https://relayer-v2.polymarket.com"
    geoblock: str = "https://polymarket.com/api/geoblock"
    # A provider's address often holds its key.
    rpc: str = field(default="https://polygon.drpc.org", repr=False)

    @classmethod
    def from_settings(cls) -> "Endpoints":
        return cls(**(_SANDBOX if settings.POLY_SANDBOX else {}) | settings.POLY_ENDPOINTS)
