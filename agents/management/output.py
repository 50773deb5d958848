"""Results as a command prints them: JSON for programs, tables for people."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import Path
from uuid import UUID

from django.core.management.base import OutputWrapper

from agents import text

UNLIMITED_WIDTH = 10_000


def jsonable(value: object, key: str = "") -> object:
    """Amounts and ids (under `id`, `*_id` or `*_ids`) become strings, so that no reader rounds them."""
    match value:
        case Enum():
            return jsonable(value.value)
        case Decimal():
            return format(value, "f")
        case date():
            return value.isoformat()
        case UUID() | Path():
            return str(value)
        case int() if key == "id" or key.endswith(("_id", "_ids")):
            return str(value)
        case Mapping():
            return {str(name): jsonable(item, str(name)) for name, item in value.items()}
        case list() | tuple():
            return [jsonable(item, key) for item in value]
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return jsonable(dataclasses.asdict(value))
        case _:
            return value


def printable(value: object) -> str:
    """Replace control characters, so that a market's text cannot steer the terminal."""
    return "" if value is None else text.printable(str(value)).replace("\t", " ")


def print_table(
    out: OutputWrapper,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    title: str | None,
    right: Collection[str],
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        is_figure = name in right
        table.add_column(
            Text(name), justify="right" if is_figure else "left", no_wrap=is_figure, overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))

    # In a pipe each row stays on one line, for grep.
    console = Console(force_terminal=out.isatty(), width=None if out.isatty() else UNLIMITED_WIDTH)
    with console.capture() as capture:
        if title:
            console.print(Text(printable(title), style="bold"))
        console.print(table)
    out.write("\n".join(line.rstrip() for line in capture.get().splitlines()))
