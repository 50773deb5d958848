"""Reads the `.env` file. A line that could be misread is refused, and never repeated: it may hold a key."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from agents.errors import DutchbookError
from project.home import read_if_present

# Too short to be a pasted key.
_NAME = re.compile(r"[A-Za-z_][\w.-]{0,40}")
_SETTING = re.compile(r"(?:POLY|DUTCHBOOK)_\w{1,30}\b|\b(?:DATABASE|REDIS)_URL", re.IGNORECASE)
_SECOND_SETTING = re.compile(rf"(?:{_SETTING.pattern}) ?=|[\r\n]", re.IGNORECASE)
_EXPANSION = re.compile(r"\$\{\w+\}|^\$[A-Z_]+(/|$)")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    name: str
    value: str = field(repr=False)


def read(path: Path) -> dict[str, Line]:
    """The file's assignments, by their names in capitals."""
    lines: dict[str, Line] = {}
    for line in _lines(path):
        first = lines.setdefault(line.name, line)
        if first.value != line.value:
            raise DutchbookError(
                f"Lines {first.number} and {line.number} of {path} both set {line.name}. Keep one of them."
            )
    return lines


def _lines(path: Path) -> Iterator[Line]:
    for binding in parse_stream(io.StringIO(read_if_present(path))):
        if binding.key is None and not binding.error:
            continue
        # The parser counts the blank lines above an assignment as its own.
        written = binding.original.string.lstrip()
        number = binding.original.line + binding.original.string.removesuffix(written).count("\n")
        if problem := _problem(binding):
            named = f" ({found[0]})" if (found := _SETTING.match(written.removeprefix("export "))) else ""
            raise DutchbookError(f"Line {number} of {path}{named} {problem}.")
        yield Line(number, (binding.key or "").upper(), (binding.value or "").strip())


def _problem(binding: Binding) -> str:
    if binding.value is None or not _NAME.fullmatch(binding.key or ""):
        return "must be NAME=value, with any quotes in pairs"
    if _SECOND_SETTING.search(binding.value):
        return "runs into another line or setting. Close its quotes, and give each setting a line"
    if "# " in binding.value and not re.search("""= *['"]""", binding.original.string):
        return "needs a space before the # of its comment"
    if _EXPANSION.search(binding.value):
        return "names a variable, and none is expanded here. Write its value out"
    return ""
