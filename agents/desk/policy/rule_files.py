"""Rules to and from CSV and YAML. An import changes all that it says, or nothing."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from agents.desk import access
from agents.desk.access import Role
from agents.desk.errors import Refused
from agents.desk.policy import rule_values, rules
from agents.desk.policy.rule_values import ADDRESS, COLUMNS
from agents.errors import DutchbookError
from agents.models import Rule
from agents.spreadsheets import as_text
from agents.spreadsheets.numbers import decimal_mark_of, read_number
from agents.spreadsheets.tables import decode, read_table

MOST_BYTES = 2**20
MOST_PROBLEMS = 10

# Where in the file a rule stands, and its cells by header.
Entry = tuple[str, dict[str, str]]


@dataclass(frozen=True, slots=True)
class Imported:
    rule: Rule
    changes: list[str]
    warning: str


def export_csv(exported: QuerySet[Rule]) -> str:
    out = io.StringIO()
    # Quoting every cell keeps a spreadsheet that splits on semicolons from starting a cell mid-text.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([as_text(cell) for cell in row.values()] for row in _rows(exported))
    return out.getvalue()


def export_yaml(exported: QuerySet[Rule]) -> str:
    return yaml.safe_dump({"rules": list(_rows(exported))}, sort_keys=False, allow_unicode=True)


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None


def import_rules(actor: User, data: bytes, *, dry_run: bool) -> list[Imported]:
    """Add or change the rules in a file. An empty cell inherits; a field that is left out stays as it is."""
    access.require(actor, Role.ADMIN, "import rules")
    if len(data) > MOST_BYTES:
        raise Refused("A rules file may be at most 1 MiB.")
    entries, usual_mark = _entries(decode(data))
    skipped = _drop_foreign_columns(entries)
    with transaction.atomic():
        found = _read(actor, entries, usual_mark)
        imported = [
            Imported(rule, rules.changes(rule), f"{rules.why_idle(rule)} {skipped}".strip()) for rule in found
        ]
        for rule in () if dry_run else found:
            rules.save(actor, rule)
    return imported


def _rows(exported: QuerySet[Rule]) -> Iterator[dict[str, str]]:
    for rule in exported.filter(caused_by=None):
        row = {column: rule_values.show(column, getattr(rule, column)) for column in COLUMNS}
        yield row | {"feed": rule.feed.key if rule.feed else ""}


def _entries(text: str) -> tuple[list[Entry], str | None]:
    """The file's entries, and the decimal mark that is usual in its format."""
    if _is_yaml(text):
        return _yaml_entries(text), "."
    table = read_table(text, lambda cell: rule_values.column_for(cell) is not None)
    return [(f"Line {line}", cells) for line, cells in table.rows], "." if table.delimiter == "," else None


def _is_yaml(text: str) -> bool:
    """By content, since names mislead. A table's title may look like `Rules: May`, but not its header."""
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    if any(
        _names_fields(cell for cell in re.split(r"[,;\t|]", line) if ":" not in cell) > 1 for line in lines
    ):
        return False
    return any(
        _names_fields(re.findall(r"\b([\w ]{1,40})[\"']? ?:", line)) or "rules:" in line.lower()
        for line in lines
    )


def _names_fields(texts: Iterable[str]) -> int:
    return sum(rule_values.column_for(text) is not None for text in texts)


def _yaml_entries(text: str) -> list[Entry]:
    """Read as nodes, so that `no` and `010` stay the text that was typed, and a repeated key shows."""
    try:
        nodes = list(
            yaml.compose_all(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text), yaml.BaseLoader)
        )
    except (yaml.YAMLError, RecursionError) as error:
        raise Refused(f"This is not valid YAML: {' '.join(str(error).split())}") from None
    entries: list[Entry] = []
    for node in nodes:
        if isinstance(node, yaml.MappingNode) and [str(key.value).lower() for key, _ in node.value] == [
            "rules"
        ]:
            node = node.value[0][1]
        if node.value:
            entries += map(_yaml_entry, node.value if isinstance(node, yaml.SequenceNode) else [node])
    return entries


def _yaml_entry(node: Any) -> Entry:
    place, cells = f"Line {node.start_mark.line + 1}", {}
    if not isinstance(node, yaml.MappingNode):
        raise Refused(f"{place}: a rule is written as `field: value` pairs.")
    for key, value in node.value:
        parts = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if not all(isinstance(part, yaml.ScalarNode) for part in (key, *parts)) or key.value in cells:
            raise Refused(f"Line {key.start_mark.line + 1}: each field takes one plain value, once.")
        cells[key.value] = " ".join(part.value for part in parts if part.value != "~")
    return place, cells


def _drop_foreign_columns(entries: list[Entry]) -> str:
    """People keep columns of their own. One that looks like a misspelt field stays, to be refused."""
    headers = dict.fromkeys(header for _, cells in entries for header in cells)
    foreign = [each for each in headers if not (rule_values.column_for(each) or rule_values.resembles(each))]
    for place, cells in entries:
        for header in foreign:
            cells.pop(header, None)
        if not any(cells.values()):
            raise Refused(f"{place} sets no field of a rule.")
    return f"Not fields of a rule, and skipped: {', '.join(foreign)}." if foreign else ""


def _read(actor: User, entries: list[Entry], usual_mark: str | None) -> list[Rule]:
    if not entries:
        raise Refused("The file holds no rules.")
    numeric = (
        text
        for _, cells in entries
        for header, text in cells.items()
        if rule_values.is_numeric(rule_values.column_for(header) or "")
    )
    mark = decimal_mark_of(numeric, usual_mark)
    found: dict[tuple[object, ...], tuple[str, Rule]] = {}
    problems: list[str] = []
    for place, cells in entries:
        try:
            rule = _rule(actor, place, cells, mark)
            first, _ = found.setdefault((rule.scope, rule.target, rule.feed, rule.agent), (place, rule))
            if first != place:
                raise Refused(f"{place}: the {rule} is already set on {first.lower()}.")
        except DutchbookError as error:
            problems.append(str(error))
    if problems:
        raise Refused("\n".join(["Nothing was changed.", *problems[:MOST_PROBLEMS]]))
    return [rule for _, rule in found.values()]


def _rule(actor: User, place: str, cells: Mapping[str, str], mark: str | None) -> Rule:
    with _at(place):
        headers = _columns(cells)
        address = {name: cells[headers[name]] for name in ADDRESS if name in headers}
        address = {name: text for name, text in address.items() if not _names_nothing(name, text)}
        if "target" in address:
            address["target"] = _restored_id(address["target"])
        rule = rules.locate(actor, **address)
    for column, header in headers.items():
        if column not in ADDRESS:
            with _at(f"{place}, {header}"):
                setattr(rule, column, rule_values.parse(header, cells[header], mark))
    with _at(place):
        rules.validate(rule)
    return rule


def _columns(headers: Iterable[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for header in headers:
        if (first := columns.setdefault(rule_values.require_column(header), header)) != header:
            raise Refused(f"{first!r} and {header!r} are the same field.")
    return columns


def _names_nothing(column: str, text: str) -> bool:
    return rule_values.is_blank(text) or (column != "target" and text.lower() in ("all", "*"))


def _restored_id(target: str) -> str:
    """Undo a spreadsheet's treatment of an id as a number: 511,525 or 511525.00."""
    if re.fullmatch(r"\d[.,]\d+[eE]\+?\d+", target):
        raise Refused(f"The target {target} has lost digits. Format its column as text, and type it again.")
    if re.fullmatch(r"\d{1,3}([.,'\s]\d{3})+", target):
        return re.sub(r"\D", "", target)
    if re.fullmatch(r"[\d.,'\s]+[.,]00?", target):
        return str(int(read_number(target, None).value))
    return target


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except DutchbookError as error:
        raise Refused(f"{place}: {error}") from None
