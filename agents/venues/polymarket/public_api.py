"""Reads that need no key: paced, timed out, and tried again where that can help."""

import threading
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from agents.venues.feed import FeedError

USER_AGENT = "Dutchbook"
ATTEMPTS = 3
# In seconds. A caller hears of a longer wait instead of sitting through it.
LONGEST_WAIT = 5.0
LONGEST_RETRY_AFTER = 600.0


@dataclass(frozen=True, slots=True)
class Pace:
    """The venue allows an address 300 to 500 of these reads in 10 seconds, and three processes read."""

    requests: int = 100
    seconds: float = 10.0
    timeout: float = 10.0
    backoff: float = 0.25


class Reply(NamedTuple):
    body: bytes
    # The reply is at least as new as this.
    asked_at: datetime


class PublicApi:
    def __init__(self, name: str, address: str, pace: Pace, headers: Mapping[str, str] | None = None) -> None:
        self._name = name
        self._pace = pace
        self._client = httpx.Client(
            base_url=address, headers={"User-Agent": USER_AGENT, **(headers or {})}, timeout=pace.timeout
        )
        self._lock = threading.Lock()
        self._turns: deque[float] = deque(maxlen=pace.requests)
        self._not_before = 0.0

    def read(self, method: str, path: str, **request: Any) -> Reply:
        for attempt in range(ATTEMPTS):
            time.sleep(self._pace.backoff * attempt**2)
            self._wait_for_turn()
            asked_at = datetime.now(UTC)
            try:
                response = self._client.request(method, path, **request)
            except httpx.RequestError as error:
                problem = f"cannot be reached ({str(error) or type(error).__name__})"
                continue
            if response.is_success:
                return Reply(response.content, asked_at)
            problem = f"answered {response.status_code} to {method} {path}"
            if response.status_code not in (425, 429) and not response.is_server_error:
                break
            self._not_before = max(self._not_before, time.monotonic() + _retry_after(response))
        raise FeedError(f"{self._name} {problem}.")

    def _wait_for_turn(self) -> None:
        with self._lock:
            now = time.monotonic()
            if self._not_before - now > LONGEST_WAIT:
                raise FeedError(f"{self._name} has asked for a pause in requests.")
            free_at = self._turns[0] + self._pace.seconds if len(self._turns) == self._turns.maxlen else now
            turn = max(now, free_at, self._not_before)
            self._turns.append(turn)
        time.sleep(turn - now)


def _retry_after(response: httpx.Response) -> float:
    """The seconds that Retry-After asks for. The header holds seconds or a date."""
    text = response.headers.get("Retry-After", "0")
    try:
        seconds = float(text)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()
        except (TypeError, ValueError):
            return 0
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else 0
