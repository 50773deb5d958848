VARIABLES = {
    "gamma": "POLY_GAMMA_URL",
    "clob": "POLY_CLOB_URL",
    "market_stream": "POLY_MARKET_STREAM_URL",
    "user_stream": "POLY_USER_STREAM_URL",
    "data": "POLY_DATA_URL",
    "relayer": "POLY_RELAY_URL",
    "geoblock": "POLY_GEOBLOCK_URL",
    "rpc": "POLY_RPC_URL",
}
SERVICES = ("gamma", "clob", "stream", "data", "relayer", "site", "rpc")


def addresses(ports):
    """Every field of Endpoints, given the port of each service."""
    http = {service: f"http://127.0.0.1:{port}" for service, port in ports.items()}
    return {
        **{name: http[name] for name in ("gamma", "clob", "data", "relayer", "rpc")},
        "market_stream": f"ws://127.0.0.1:{ports['stream']}/ws/market",
        "user_stream": f"ws://127.0.0.1:{ports['stream']}/ws/user",
        "geoblock": f"{http['site']}/api/geoblock",
    }


def as_environment(addresses):
    return {VARIABLES[name]: address for name, address in addresses.items()}
