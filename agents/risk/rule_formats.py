"""Reads a rules file, CSV or YAML, into entries of text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import yaml

from agents.errors import Refused
from agents.messages.rules import RuleProblem
from agents.risk import rule_text
from agents.spreadsheets.tables import HEADER_ROWS, MOST_COLUMNS, read_table
from agents.text import decode

MOST_BYTES = 2**20
MOST_RULES = 50_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# What copying from a page or a terminal leaves behind: marks, colour codes and code fences.
_DEBRIS = re.compile(r"[\ufeff\u200b\x00\x1a]|\x1b\[[\d;]*m|^```\w*", re.MULTILINE)

# The line on which a rule starts, and its cells by header.
Entry = tuple[int, dict[str, str]]


@dataclass(frozen=True, slots=True)
class Contents:
    entries: list[Entry]
    # The decimal mark that is usual in the file's format.
    usual_mark: str | None
    # The columns that every entry should have. In YAML there are none.
    headers: list[str]


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """libyaml's fast parser under Python's composer, which stops at deep nesting where C's would crash."""

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)


def read(data: bytes) -> Contents:
    if len(data) > MOST_BYTES:
        raise Refused(RuleProblem.FILE_TOO_LARGE())
    if data.startswith(_WORKBOOKS):
        raise Refused(RuleProblem.WORKBOOK())
    text = _DEBRIS.sub("", decode(data)).replace("\u00a0", " ")
    if _is_yaml(text):
        return Contents(_within_limits(_yaml_entries(text)), ".", [])
    table = read_table(text, lambda cell: rule_text.column_for(cell) is not None)
    return Contents(_within_limits(table.rows), "." if table.delimiter == "," else None, table.headers)


def _within_limits(entries: Iterable[Entry]) -> list[Entry]:
    kept, headers, size = [], set[str](), 0
    for line, cells in entries:
        kept.append((line, cells))
        headers.update(cells)
        size += sum(map(len, cells.values()))
        if len(kept) > MOST_RULES or len(headers) > MOST_COLUMNS:
            raise Refused(RuleProblem.TOO_MANY(rules=MOST_RULES, columns=MOST_COLUMNS))
        if size > MOST_BYTES:
            raise Refused(RuleProblem.ALIASES_TOO_LARGE())
    if not kept:
        raise Refused(RuleProblem.EMPTY_FILE())
    return kept


def _is_yaml(text: str) -> bool:
    """Tell YAML from a table by content. A table's title may look like `Rules: May`, but not its header."""
    written = (line[:2000] for line in text.splitlines() if line.strip()[:1] not in ("", "#"))
    lines = list(islice(written, HEADER_ROWS))
    if any(
        _names_fields(cell for cell in re.split(r"[,;\t|]", line) if ":" not in cell) > 1 for line in lines
    ):
        return False
    return any(
        _names_fields(re.findall(r"\b([\w ]{1,40})[\"']? ?:", line)) or "rules:" in line.lower()
        for line in lines
    )


def _names_fields(texts: Iterable[str]) -> int:
    return sum(rule_text.column_for(text) is not None for text in texts)


def _yaml_entries(text: str) -> Iterator[Entry]:
    """Read as nodes, so that `no` and `010` stay the text that was typed, and a repeated key shows."""
    try:
        nodes = list(yaml.compose_all(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text), _Loader))
    except (yaml.YAMLError, RecursionError) as error:
        raise Refused(f"This is not valid YAML: {' '.join(str(error).split())}") from None
    for node in nodes:
        if isinstance(node, yaml.MappingNode) and len(node.value) == 1:
            [(key, value)] = node.value
            node = value if isinstance(key, yaml.ScalarNode) and key.value.lower() == "rules" else node
        if node.value:
            listed = node.value if isinstance(node, yaml.SequenceNode) else [node]
            yield from map(_yaml_entry, dict.fromkeys(listed))


def _yaml_entry(node: Any) -> Entry:
    line, cells = node.start_mark.line + 1, {}
    if not isinstance(node, yaml.MappingNode):
        raise Refused(f"Line {line}: a rule is written as `field: value` pairs.")
    for key, value in node.value:
        parts = value.value if isinstance(value, yaml.SequenceNode) else [value]
        is_plain = len(parts) <= 10 and all(isinstance(part, yaml.ScalarNode) for part in (key, *parts))
        if not is_plain or key.value in cells:
            raise Refused(f"Line {key.start_mark.line + 1}: each field takes one plain value, once.")
        stated = (part.value for part in parts if part.style or part.value.lower() not in ("~", "null"))
        cells[key.value] = " ".join(stated).strip()
    return line, cells
