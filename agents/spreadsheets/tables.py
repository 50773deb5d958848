"""Delimited text: any usual delimiter, with or without a title above its header."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from agents.errors import DutchbookError
from agents.spreadsheets.formulas import from_text

DELIMITERS = ",;\t|"
MOST_COLUMNS = 200
# How many rows from the top are searched for the header.
HEADER_ROWS = 100


class TableError(DutchbookError):
    """A file that is not a table that can be read."""


@dataclass(frozen=True, slots=True)
class Table:
    delimiter: str
    headers: list[str]
    # Each row's line number, and its cells by the header above them. A row may end early.
    rows: Iterator[tuple[int, dict[str, str]]]


def read_table(text: str, is_header: Callable[[str], bool]) -> Table:
    """Read a table whose header is the first row with at least two cells that `is_header` knows."""
    headers = [
        (line, -known, delimiter)
        for delimiter in DELIMITERS
        for line, cells in islice(_rows(text, delimiter, strict=False), HEADER_ROWS)
        if (known := sum(map(is_header, cells))) >= 2
    ]
    if not headers:
        raise TableError("No header row was found. It needs at least two known columns.")
    first, _, delimiter = min(headers)
    rows = (row for row in _rows(text, delimiter, strict=True) if row[0] >= first)
    _, names = next(rows)
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise TableError(f"Line {first}: the column {twice!r} appears twice.")
    body = ((line, _named(line, cells, names)) for line, cells in rows if cells != names)
    return Table(delimiter, list(filter(None, names)), body)


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are neither blank nor comments."""
    # Blanks between a closing quote and the delimiter are padding, not a mistake.
    padded = re.compile(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)')
    lines = io.StringIO(padded.sub('"', text), newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            # Another delimiter than the file's own may well cut a long note into this many pieces.
            if any(row[MOST_COLUMNS:]) and (strict or len(row) > 10 * MOST_COLUMNS):
                raise TableError(f"Line {line} has {len(row):,} columns. A table may have {MOST_COLUMNS}.")
            cells = [from_text(cell.strip()) for cell in row[:MOST_COLUMNS]]
            if any(cells) and not cells[0].startswith("# "):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise TableError(f"Line {line}: a quoted cell does not end properly ({error}).") from None


def _named(line: int, cells: list[str], names: list[str]) -> dict[str, str]:
    for cell, name in zip_longest(cells, names[: len(cells)]):
        if cell and not name:
            raise TableError(
                f"Line {line}: {cell!r} is under no header. If a value holds the delimiter, put it in quotes."
            )
    return {name: cell for name, cell in zip(names, cells, strict=False) if name}
