"""Splits a recording by series, so that a quarter can be kept out of sight while readers are written."""

import gzip
import hashlib
import json
import re
from pathlib import Path

from agents.relations import dates


def held_out_events(census: Path) -> set[str]:
    """The ids of the events in the held-out quarter. An event with no series goes by its undated slug."""
    events = json.loads(gzip.decompress((census / "events.json.gz").read_bytes()))
    return {
        str(event["id"])
        for event in events
        if _is_held_out(event.get("seriesSlug") or re.sub(rf"\d+|{dates.MONTH}|-", "", event["slug"]))
    }


def _is_held_out(series: str) -> bool:
    return hashlib.sha256(series.encode()).digest()[0] % 4 == 0
