"""Saves many rules, with their history, in one short transaction.

The ORM spends seconds on preparing the values of 20,000 rules, and would hold SQLite's write lock meanwhile.
Here they are prepared first, so that the lock is held only while the database itself works.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, connections, transaction
from django.db.models import Max
from django.utils import timezone

from agents.errors import Refused
from agents.messages.rules import RuleProblem
from agents.models import Rule

_FIELDS = [field for field in Rule._meta.concrete_fields if not field.primary_key]
_COLUMNS = [f'"{field.column}"' for field in _FIELDS]
_INSERT = f"INSERT INTO agents_rule ({', '.join(_COLUMNS)}) VALUES ({', '.join(['%s'] * len(_COLUMNS))})"
_UPDATE = f"UPDATE agents_rule SET {', '.join(f'{column} = %s' for column in _COLUMNS)} WHERE id = %s"
_RECORD = (
    "INSERT INTO agents_historicalrule"
    f" (history_date, history_user_id, history_type, id, {', '.join(_COLUMNS)})"
    f" SELECT %s, %s, %s, id, {', '.join(_COLUMNS)} FROM agents_rule WHERE caused_by_id IS NULL AND "
)


def latest_change() -> int | None:
    """A number that goes up whenever a person adds, changes or deletes a rule."""
    latest: int | None = Rule.history.filter(caused_by=None).aggregate(last=Max("history_id"))["last"]
    return latest


@contextmanager
def saving(author: User, rules: Sequence[Rule], read_at: int | None) -> Iterator[None]:
    """A transaction that has saved these rules, which were read when `latest_change` was `read_at`."""
    added = [_values(rule) for rule in rules if rule.pk is None]
    changed = [[*_values(rule), rule.pk] for rule in rules if rule.pk]
    stamp = [connection.ops.adapt_datetimefield_value(timezone.now()), author.pk]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("LOCK TABLE agents_rule IN SHARE ROW EXCLUSIVE MODE")
        if latest_change() != read_at:
            raise Refused(RuleProblem.SAVED_MEANWHILE())
        last_id = Rule.objects.aggregate(last=Max("pk", default=0))["last"]
        cursor.executemany(_UPDATE, changed)
        cursor.executemany(f"{_RECORD} id = %s", [[*stamp, "~", row[-1]] for row in changed])
        cursor.executemany(_INSERT, added)
        cursor.execute(f"{_RECORD} id > %s", [*stamp, "+", last_id])
        yield


def _values(rule: Rule) -> list[Any]:
    database = connections["default"]
    values = ((field, field.pre_save(rule, rule.pk is None)) for field in _FIELDS)
    return [None if value is None else field.get_db_prep_save(value, database) for field, value in values]
