"""Reads settings from the environment, then from the `.env` file in the desk's home."""

import difflib
import os
import re
from collections.abc import Collection, Mapping
from typing import overload
from urllib.parse import urlsplit

from agents.errors import DutchbookError
from project import env_file
from project.home import Home

# The orders worker reads these itself.
WALLET_SECRETS = (
    *("POLY_PRIVATE_KEY", "POLY_PRIVATE_KEY_FILE"),
    *("POLY_RELAYER_API_KEY", "POLY_RELAYER_API_KEY_ADDRESS"),
)
PREFIX = re.compile("^(POLY|DUTCHBOOK)_")
YES = ("true", "yes", "on", "1")
NO = ("false", "no", "off", "0")


class SettingError(DutchbookError):
    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name} {problem}. Correct it in the environment or in {Home.locate().env_file}.")


def is_wallet_secret(name: str) -> bool:
    return name.startswith(("POLY_PRIVATE_KEY", "POLY_RELAYER_"))


def read_variables(home: Home) -> dict[str, str]:
    """Every variable that has a value. The process's own environment is left as it is."""
    written = {name: line.value for name, line in env_file.read(home.env_file).items()}
    return {
        name: value.strip()
        for source in (written, os.environ)
        for name, value in source.items()
        if value.strip()
    }


def refuse_unknown_names(home: Home, settings: Collection[str]) -> None:
    """Refuse a line of `.env` that sets nothing, and a variable that looks like a misspelt setting."""
    known = {*settings, *WALLET_SECRETS}
    for name, line in env_file.read(home.env_file).items():
        if name not in known:
            meant = _resembling(name, known)
            hint = f"Did you mean {meant}?" if meant else "Remove it, or set it in the environment."
            raise DutchbookError(
                f"Line {line.number} of {home.env_file}: {name} is not a setting here. {hint}"
            )
    known.add("DUTCHBOOK_HOME")
    # Other programs share the environment, and other Polymarket tools even share the prefix.
    for name in sorted(os.environ.keys() - known):
        if PREFIX.match(name.upper()) and (meant := _resembling(name.upper(), known)):
            raise DutchbookError(f"{name}, in the environment, is not a setting. Did you mean {meant}?")


def _resembling(name: str, known: Collection[str]) -> str | None:
    """The setting that a name misspells, cuts short or gives the wrong prefix."""
    stems = {PREFIX.sub("", each): each for each in sorted(known)}
    stem = PREFIX.sub("", name)
    close = difflib.get_close_matches(stem, stems, n=1, cutoff=0.75)
    longer = [each for each in stems if each.startswith(f"{stem}_") or stem.startswith(f"{each}_")]
    return next((stems[each] for each in (*close, *longer)), None)


class Environment:
    """Typed settings, None when unset. A misspelt value is an error: it must never switch a safeguard off."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._values = {name: value for name, value in variables.items() if not is_wallet_secret(name)}
        # A setting is known by being read, so read each one whatever the others say.
        self.names_read: set[str] = set()

    def text(self, name: str) -> str | None:
        self.names_read.add(name)
        return self._values.get(name)

    def choice(self, name: str, choices: Collection[str]) -> str | None:
        value = self.text(name)
        if value is not None and value.lower() not in choices:
            raise SettingError(name, f"must be one of {', '.join(choices)}, not {value!r}")
        return value and value.lower()

    def flag(self, name: str, default: bool | None = None) -> bool | None:
        value = self.text(name)
        if value is None:
            return default
        if value.lower() not in YES + NO:
            raise SettingError(name, f"must be true or false, not {value!r}")
        return value.lower() in YES

    @overload
    def whole_number(self, name: str, default: int, *, minimum: int = 0) -> int: ...

    @overload
    def whole_number(self, name: str, *, minimum: int = 0) -> int | None: ...

    def whole_number(self, name: str, default: int | None = None, *, minimum: int = 0) -> int | None:
        value = self.text(name)
        if value is None:
            return default
        if not value.isdecimal() or int(value) < minimum:
            raise SettingError(name, f"must be a whole number, {minimum} or more, not {value!r}")
        return int(value)

    def address(self, name: str) -> str | None:
        """Read a wallet address. Errors never repeat the value, which may be a private key."""
        value = self.text(name)
        if value is not None and not re.fullmatch(r"0x[0-9a-fA-F]{40}", value):
            raise SettingError(name, "must be a wallet's address: 0x and 40 hexadecimal digits")
        return value

    def url(self, name: str, schemes: Collection[str]) -> str | None:
        """Read a URL. Errors never repeat the value, which may hold a password."""
        value = self.text(name)
        if value is None:
            return None
        try:
            parts = urlsplit(value)
            _ = parts.port
        except ValueError:
            raise SettingError(name, "is not a valid URL") from None
        if parts.scheme not in schemes or "://" not in value:
            raise SettingError(name, f"must start with {' or '.join(f'{s}://' for s in schemes)}")
        return value

    def origin(self, name: str) -> str | None:
        """A site's address, spelt as a browser spells it in its Origin header."""
        value = self.url(name, ("https", "http"))
        if value is None:
            return None
        parts = urlsplit(value.lower())
        if not parts.hostname or parts.username or parts.path.strip("/") or parts.query or parts.fragment:
            raise SettingError(
                name, "must be a scheme and a host with no path, such as https://desk.example.com"
            )
        return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if parts.scheme == "https" else ":80")


home = Home.locate()
env = Environment(read_variables(home))
