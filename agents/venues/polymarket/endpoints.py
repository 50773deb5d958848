from dataclasses import dataclass, field

from django.conf import settings


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoints:
    """Where the venue's services are. Every connection to the venue takes its address from here."""

    gamma: str = "https://gamma-api.polymarket.com"
    clob: str = "https://clob.polymarket.com"
    market_stream: str = "wss://ws-subscriptions-clob.polymarket.com/ws/market"
    user_stream: str = "wss://ws-subscriptions-clob.polymarket.com/ws/user"
    # Without the version: routes begin with /v2.
    data: str = "https://data-api.polymarket.com"
    relayer: str = "https://relayer-v2.polymarket.com"
    geoblock: str = "https://polymarket.com/api/geoblock"
    # A provider's address often holds its key.
    rpc: str = field(default="https://polygon.drpc.org", repr=False)

    @classmethod
    def from_settings(cls) -> "Endpoints":
        return cls(**settings.POLY_ENDPOINTS)
