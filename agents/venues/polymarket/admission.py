"""What the venue demands of the server itself: an allowed place, and the right time."""

import httpx
import msgspec

from agents.venues.broker import BrokerError
from agents.venues.polymarket.endpoints import Endpoints

TIMEOUT = 8


class _Verdict(msgspec.Struct):
    blocked: bool
    country: str | None = None
    region: str | None = None


def require_allowed(endpoints: Endpoints) -> str:
    """Where the venue places this server. No answer is as bad as a refusal: both raise BrokerError."""
    if not endpoints.geoblock:
        return "the sandbox"
    try:
        reply = httpx.get(endpoints.geoblock, timeout=TIMEOUT).raise_for_status()
        verdict = msgspec.json.decode(reply.content, type=_Verdict)
    except (httpx.HTTPError, msgspec.DecodeError) as error:
        raise BrokerError(
            f"Polymarket did not say whether this server may trade ({type(error).__name__}). Try again later."
        ) from error
    place = "-".join(filter(None, (verdict.country, verdict.region))) or "an unknown place"
    if verdict.blocked:
        raise BrokerError(f"Polymarket does not allow trading from {place}, where it places this server.")
    return place


def venue_time(endpoints: Endpoints) -> float:
    try:
        return float(httpx.get(f"{endpoints.clob.rstrip('/')}/time", timeout=TIMEOUT).raise_for_status().text)
    except (httpx.HTTPError, ValueError) as error:
        raise BrokerError(
            f"The order book could not be reached ({type(error).__name__}). Check this server's connection."
        ) from error
