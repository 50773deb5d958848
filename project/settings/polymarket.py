from project.environment import SettingError, env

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

# Polygon, or the venue's sandbox on Polygon Amoy.
POLY_CHAIN_ID = int(env.choice("POLY_CHAIN_ID", ("137", "80002")) or 137)
POLY_SANDBOX = POLY_CHAIN_ID != 137
_contracts = (
    *("PUSD", "USDC_E", "CONDITIONAL_TOKENS", "CTF_EXCHANGE", "NEG_RISK_EXCHANGE", "NEG_RISK_ADAPTER"),
    *("COLLATERAL_ADAPTER", "NEG_RISK_COLLATERAL_ADAPTER", "EXCHANGE_V3", "POSITION_MANAGER", "ROUTER"),
    *("MULTICALL", "DEPOSIT_WALLET_FACTORY", "DEPOSIT_WALLET_BEACON", "DEPOSIT_WALLET_IMPLEMENTATION"),
)
# The sandbox's own addresses, by setting. Any other contract is where it is on Polygon.
POLY_CONTRACTS = {
    name: address for each in _contracts if (address := env.address(name := f"POLY_CONTRACT_{each}"))
}
if POLY_CONTRACTS and not POLY_SANDBOX:
    raise SettingError(min(POLY_CONTRACTS), "is only for the sandbox, where POLY_CHAIN_ID is 80002")
if POLY_SANDBOX and "rpc" not in POLY_ENDPOINTS:
    raise SettingError("POLY_RPC_URL", "must name a Polygon Amoy node when POLY_CHAIN_ID is 80002")
_headers = {
    "x-client-id": env.text("POLY_GAMMA_CLIENT_ID"),
    "x-client-secret": env.text("POLY_GAMMA_CLIENT_SECRET"),
}
# Only the sandbox's catalogue asks for these.
POLY_GAMMA_SECRET_HEADERS = {name: value for name, value in _headers.items() if value and POLY_SANDBOX}

# Which part of the venue is watched. By default, all of it.
POLY_TAGS = [tag for name in (env.text("POLY_TAGS") or "").lower().split(",") if (tag := name.strip())]
if any("#" in tag for tag in POLY_TAGS):
    raise SettingError("POLY_TAGS", "holds a #, and a comment needs a space before it")
POLY_MIN_VOLUME = env.whole_number("POLY_MIN_VOLUME", 0)
POLY_MAX_MARKETS = env.whole_number("POLY_MAX_MARKETS", minimum=1)
POLY_STREAMED_MARKETS = env.whole_number("POLY_STREAMED_MARKETS")

# The wallet that a live agent trades from, and one to show without a key.
POLY_FUNDER_ADDRESS = env.address("POLY_FUNDER_ADDRESS")
POLY_USER_WALLET_ADDRESS = env.address("POLY_USER_WALLET_ADDRESS")
