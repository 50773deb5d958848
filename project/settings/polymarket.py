from project.environment import env

_HTTP = ("https", "http")
_SOCKET = ("wss", "ws")
_addresses = {
    "gamma": env.url("POLY_GAMMA_URL", _HTTP),
    "clob": env.url("POLY_CLOB_URL", _HTTP),
    "market_stream": env.url("POLY_MARKET_STREAM_URL", _SOCKET),
    "user_stream": env.url("POLY_USER_STREAM_URL", _SOCKET),
    "data": env.url("POLY_DATA_URL", _HTTP),
    # Names that begin with POLY_RELAYER_ are secrets, which settings cannot see.
    "relayer": env.url("POLY_RELAY_URL", _HTTP),
    "geoblock": env.url("POLY_GEOBLOCK_URL", _HTTP),
    "rpc": env.url("POLY_RPC_URL", _HTTP),
}
# The addresses that replace the venue's own.
POLY_ENDPOINTS = {name: address for name, address in _addresses.items() if address}

# Which part of the venue is watched.
POLY_TAGS = [tag for name in (env.text("POLY_TAGS") or "").lower().split(",") if (tag := name.strip())]
POLY_MIN_VOLUME = env.whole_number("POLY_MIN_VOLUME", 1_000)
POLY_MAX_MARKETS = env.whole_number("POLY_MAX_MARKETS", 30_000, minimum=1)
POLY_STREAMED_MARKETS = env.whole_number("POLY_STREAMED_MARKETS", 2_000)

# The wallet that a live agent trades from, and one to show without a key.
POLY_FUNDER_ADDRESS = env.address("POLY_FUNDER_ADDRESS")
POLY_USER_WALLET_ADDRESS = env.address("POLY_USER_WALLET_ADDRESS")
