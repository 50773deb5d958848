"""What production refuses to start with."""

import stat
from collections.abc import Iterator
from urllib.parse import urlsplit

from agents.errors import DutchbookError
from project.home import Home

# Django's own bar for a secret key.
KEY_LENGTH, KEY_VARIETY = 50, 5


def require_safe(home: Home, *, address: str | None, secret_key: str, redis_url: str | None) -> None:
    if faults := [*_faults(address, secret_key, redis_url), *_open_files(home)]:
        raise DutchbookError("\n- ".join(["DUTCHBOOK_PRODUCTION is set, but this is not safe:", *faults]))


def _faults(address: str | None, secret_key: str, redis_url: str | None) -> Iterator[str]:
    if not (address or "").startswith("https://"):
        yield "DUTCHBOOK_URL must be the https:// address of the proxy in front of the desk."
    if len(secret_key) < KEY_LENGTH or len(set(secret_key)) < KEY_VARIETY:
        yield (
            f"DUTCHBOOK_SECRET_KEY must be {KEY_LENGTH} or more random characters. "
            "Or leave it unset, and `dutchbook upgrade` makes one."
        )
    if redis_url and not urlsplit(redis_url).password:
        yield "REDIS_URL must have a password, as whoever reaches Redis can queue tasks."


def _open_files(home: Home) -> Iterator[str]:
    for path in (home.path, home.env_file, home.secret_key_file):
        if path.exists() and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            yield f"Other users have access to {path}. Run `chmod go= {path}`."
