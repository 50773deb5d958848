"""Delimited text: any encoding, any usual delimiter, with or without a title above its header."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from agents.errors import DutchbookError
from agents.markets.files import as_utf8
from agents.spreadsheets.formulas import from_text

DELIMITERS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# What copying from a page or a terminal leaves behind: marks, colour codes and code fences.
_DEBRIS = re.compile(r"[\ufeff\u200b\x00\x1a]|\x1b\[[\d;]*m|^```\w*", re.MULTILINE)


class TableError(DutchbookError):
    """A file that is not a table that can be read."""


@dataclass(frozen=True, slots=True)
class Table:
    delimiter: str
    # Each row's line number, and its cells by the header above them.
    rows: list[tuple[int, dict[str, str]]]


def decode(data: bytes) -> str:
    if data.startswith(_WORKBOOKS):
        raise TableError("This is a workbook or an archive. Save the sheet as CSV, and import that.")
    try:
        return _DEBRIS.sub("", b"".join(as_utf8(iter([data]))).decode()).replace("\u00a0", " ")
    except UnicodeError as error:
        raise TableError(f"This is not a text file, or it is cut short: {error}.") from None


def read_table(text: str, is_header: Callable[[str], bool]) -> Table:
    """The header is the first row that holds at least two cells that `is_header` knows."""
    text = re.sub(r"\r\n?", "\n", text)
    headers = [
        (line, -known, delimiter)
        for delimiter in DELIMITERS
        for line, cells in _rows(text, delimiter, strict=False)
        if (known := sum(map(is_header, cells))) >= 2
    ]
    if not headers:
        raise TableError("No header row was found. It needs at least two known columns.")
    first, _, delimiter = min(headers)
    header, *body = (row for row in _rows(text, delimiter, strict=True) if row[0] >= first)
    names = header[1]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise TableError(f"Line {first}: the column {twice!r} appears twice.")
    return Table(delimiter, [(line, _named(line, cells, names)) for line, cells in body if cells != names])


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are neither blank nor comments."""
    # Blanks between a closing quote and the delimiter are padding, not a mistake.
    padded = re.compile(rf'" +(?={re.escape(delimiter)}|$)', re.MULTILINE)
    lines = io.StringIO(padded.sub('"', text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [from_text(cell.strip()) for cell in row]
            if any(cells) and not cells[0].startswith("# "):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise TableError(f"Line {line}: a quoted cell does not end properly ({error}).") from None


def _named(line: int, cells: list[str], names: list[str]) -> dict[str, str]:
    cells = cells + [""] * (len(names) - len(cells))
    for number, cell in enumerate(cells):
        if cell and (number >= len(names) or not names[number]):
            raise TableError(
                f"Line {line}: {cell!r} is under no header. If a value holds the delimiter, put it in quotes."
            )
    return {name: cell for name, cell in zip(names, cells, strict=False) if name}
