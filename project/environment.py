"""Reads settings from the environment, then from the `.env` file in the desk's home."""

import io
import os
import re
from collections.abc import Collection, Mapping
from typing import overload
from urllib.parse import urlsplit

import environ

from agents.errors import DutchbookError
from project.home import Home, read_if_present

ENV_LINE = re.compile(r"(#.*|(export )?[A-Za-z0-9_]+=.*)?")
YES = ("true", "yes", "on", "1")
NO = ("false", "no", "off", "0")


class SettingError(DutchbookError):
    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name} {problem}. Correct it in the environment or in {Home.locate().env_file}.")


def is_wallet_secret(name: str) -> bool:
    return name.startswith(("POLY_PRIVATE_KEY", "POLY_RELAYER_"))


def environment_without_wallet() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not is_wallet_secret(name)}


def read_variables(home: Home) -> dict[str, str]:
    """Every variable that has a value. The process's own environment is left as it is."""

    class File(environ.Env):  # type: ignore[misc]
        ENVIRON: dict[str, str] = {}

    lines = [line.strip() for line in read_if_present(home.env_file).splitlines()]
    for number, line in enumerate(lines, start=1):
        # django-environ would skip such a line and log it, though it may hold a key.
        if not ENV_LINE.fullmatch(line):
            raise DutchbookError(
                f"Line {number} of {home.env_file} must be NAME=value, with no spaces around the =."
            )
    File.read_env(io.StringIO("\n".join(lines)))
    return {
        name: value.strip()
        for source in (File.ENVIRON, os.environ)
        for name, value in source.items()
        if value.strip()
    }


class Environment:
    """Typed settings, None when unset. A misspelt value is an error: it must never switch a safeguard off."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._values = {name: value for name, value in variables.items() if not is_wallet_secret(name)}

    def text(self, name: str) -> str | None:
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
        """A private key may have been pasted here by mistake, so its error never repeats the value."""
        value = self.text(name)
        if value is not None and not re.fullmatch(r"0x[0-9a-fA-F]{40}", value):
            raise SettingError(name, "must be a wallet's address: 0x and 40 hexadecimal digits")
        return value

    def url(self, name: str, schemes: Collection[str]) -> str | None:
        """An address may hold a password, so its errors never repeat it."""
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
