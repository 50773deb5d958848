"""Rules to and from CSV and YAML. An import changes all that it says, or nothing."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import yaml
from django.contrib.auth.models import User
from django.db.models import QuerySet

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import DutchbookError, Refused
from agents.messages.rules import RuleChange, RuleProblem
from agents.models import Agent, Rule
from agents.platform import events, rechecks
from agents.risk import rule_batches, rule_formats, rule_text, rules
from agents.risk.rule_formats import MOST_BYTES, Contents
from agents.risk.rule_text import ADDRESS, COLUMNS
from agents.spreadsheets import as_text
from agents.spreadsheets.numbers import decimal_mark_of, read_number

# How many problems a refusal names, and how many rules an event does.
MOST_NAMED = 10
# What people write for the target or the feed of a global rule, which has neither.
_PLACEHOLDERS = ("-", "\u2013", "\u2014", "n/a", "none", "all", "*")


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
        raise Refused(RuleProblem.UNREADABLE(path=path, cause=error.strerror)) from None


def import_rules(actor: User, data: bytes, *, dry_run: bool) -> list[Imported]:
    """Add or change the rules in a file. An empty cell inherits; a field that is left out stays as it is."""
    permissions.require(actor, Role.ADMIN, "import rules")
    contents = rule_formats.read(data)
    skipped = _drop_foreign_columns(contents)
    read_at = rule_batches.latest_change()
    found = _Reader(actor, contents).rules()
    warnings = rules.warnings([rule for _, rule in found])
    imported = [
        Imported(rule, rules.differences(stored, rule), messages.join(warning, skipped))
        for (stored, rule), warning in zip(found, warnings, strict=True)
    ]
    if not dry_run:
        _save(actor, imported, read_at)
    return imported


def _save(actor: User, imported: list[Imported], read_at: int | None) -> None:
    for rule in {(each.rule.feed_id, each.rule.agent_id): each.rule for each in imported}.values():
        rules.require_author(actor, rule, "change a rule")
    changed = [each for each in imported if each.changes]
    by_agent: defaultdict[Agent | None, list[Imported]] = defaultdict(list)
    for each in changed:
        by_agent[each.rule.agent].append(each)
    with rule_batches.saving(actor, [each.rule for each in changed], read_at):
        rechecks.request()
        for agent, own in by_agent.items():
            said = [
                RuleChange.ONE_IMPORTED(rule=each.rule, changes=each.changes) for each in own[:MOST_NAMED]
            ]
            if len(own) > MOST_NAMED:
                said.append(RuleChange.AND_MORE(count=len(own) - MOST_NAMED))
            events.record(agent, "rule.changed", RuleChange.IMPORTED(actor=actor, rules=said), actor=actor)


def _rows(exported: QuerySet[Rule]) -> Iterator[dict[str, str]]:
    for rule in exported.filter(caused_by=None):
        row = {column: rule_text.show(column, getattr(rule, column)) for column in COLUMNS}
        yield row | {"feed": rule.feed.key if rule.feed else ""}


def _drop_foreign_columns(contents: Contents) -> str:
    """Drop people's own columns, and return a warning. A likely misspelling stays, to be refused."""
    headers = dict.fromkeys(header for _, cells in contents.entries for header in cells)
    foreign = [each for each in headers if not (rule_text.column_for(each) or rule_text.resembles(each))]
    for line, cells in contents.entries:
        for header in cells.keys() & foreign:
            del cells[header]
        if not any(cells.values()):
            raise Refused(f"Line {line} sets no field of a rule.")
    return RuleProblem.SKIPPED_COLUMNS(columns=", ".join(foreign)) if foreign else ""


class _Reader:
    """Turns a file's entries into checked rules. It takes no lock, and makes no query for each rule."""

    def __init__(self, actor: User, contents: Contents) -> None:
        self.entries = contents.entries
        self.expected = [column for each in contents.headers if (column := rule_text.column_for(each))]
        self.locate = cache(partial(rules.locate, actor))
        self.stored = {rule.address: rule for rule in Rule.objects.filter(caused_by=None)}
        numbers = (
            text
            for _, cells in self.entries
            for header, text in cells.items()
            if rule_text.is_numeric(rule_text.column_for(header) or "")
        )
        self.mark = decimal_mark_of(numbers, contents.usual_mark)

    def rules(self) -> list[tuple[Rule | None, Rule]]:
        """Each rule as it is stored, if it is, and as the file would have it."""
        found: dict[object, tuple[int, Rule]] = {}
        problems: list[str] = []
        for line, cells in self.entries:
            try:
                rule = self._rule(f"Line {line}", cells)
                first, earlier = found.setdefault(rule.address, (line, rule))
                if earlier is not rule:
                    raise Refused(f"Line {line}: the {rule} is already set on line {first}.")
            except DutchbookError as error:
                problems.append(str(error))
            if len(problems) == MOST_NAMED:
                break
        if problems:
            raise Refused("\n".join(["Nothing was changed.", *problems]))
        return [(self.stored.get(rule.address), rule) for _, rule in found.values()]

    def _rule(self, place: str, cells: Mapping[str, str]) -> Rule:
        with _at(place):
            headers = _columns(cells)
            rule = self._at_address(*(cells[headers[name]] if name in headers else "" for name in ADDRESS))
        for column, header in headers.items():
            if column not in ADDRESS:
                with _at(f"{place}, {header}"):
                    setattr(rule, column, rule_text.parse(header, cells[header], self.mark))
        with _at(place):
            for column in self.expected:
                if column not in (*headers, *ADDRESS) and getattr(rule, column) not in (None, ""):
                    raise Refused(f"it ends before {column}. To clear that field, add an empty cell for it.")
            rules.validate_values(rule)
        return rule

    def _at_address(self, scope: str, target: str, feed: str, agent: str) -> Rule:
        if scope.lower() in ("", Rule.Scope.GLOBAL):
            target, feed = ("" if text.lower() in _PLACEHOLDERS else text for text in (target, feed))
        known = self.locate(scope, "", feed, agent)
        rule = Rule(scope=known.scope, target=_restored_id(target), feed=known.feed, agent=known.agent)
        rule.tidy_target()
        if stored := self.stored.get(rule.address):
            rule = copy(stored)
            rule.feed, rule.agent = known.feed, known.agent
        return rule


def _columns(headers: Iterable[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for header in headers:
        if (first := columns.setdefault(rule_text.require_column(header), header)) != header:
            raise Refused(f"{first!r} and {header!r} are the same field.")
    return columns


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
