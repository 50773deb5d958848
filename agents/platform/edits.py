"""Refuses a form that was opened before someone else changed what it edits.

A form sends back every field, so saving a stale one would undo the other change without a word.
"""

import json
from collections.abc import Iterable
from decimal import Decimal

from django.db import models

from agents.errors import Refused
from agents.messages.platform import StaleForm
from agents.money import plain


def snapshot(row: models.Model, names: Iterable[str]) -> str:
    """The values that a form shows, as text for a hidden field of it."""
    return json.dumps({name: _text(getattr(row, name)) for name in names})


def require_unchanged(row: models.Model, names: Iterable[str], seen: str) -> None:
    """Refuse if the row differs from the snapshot `seen`. With no snapshot, there was no form to go stale."""
    if not seen:
        return
    try:
        before = dict(json.loads(seen))
    except (ValueError, TypeError, RecursionError):
        before = {}
    now = json.loads(snapshot(row, names))
    if changed := [
        StaleForm.FIELD(field=name, value=text) for name, text in now.items() if before.get(name) != text
    ]:
        raise Refused(StaleForm.CHANGED(fields=changed))


def _text(value: object) -> str:
    if value is None or value == "":
        return "empty"
    return plain(value) if isinstance(value, Decimal) else str(value)
