"""Text as a search compares it: in lower case, and without accents, commas or quotation marks."""

import unicodedata
from typing import Any

from django.db import models
from django.db.backends.signals import connection_created
from django.dispatch import receiver

# Letters that Unicode does not split into a plain letter and an accent, and dashes.
_LOOKALIKES, _PLAIN = "øØłŁđĐðÐ\u0131\u2010\u2013\u2014", "oollddddi---"
_LIGATURES = {"ß": "ss", "æ": "ae", "Æ": "ae", "œ": "oe", "Œ": "oe"}
_MARKS = ",'\"\u2018\u2019\u201c\u201d"
_DROPPED = _MARKS + "".join(map(chr, range(0x300, 0x370)))
_TABLE = str.maketrans(_LOOKALIKES, _PLAIN, _DROPPED) | str.maketrans(_LIGATURES)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower().replace(",", "").replace("'", "").replace('"', "")
    return unicodedata.normalize("NFKD", text).lower().translate(_TABLE)


@models.TextField.register_lookup
class Folded(models.Transform):
    """`title__folded__contains=fold(word)` is `fold` in the database. It reads every row that it is given."""

    lookup_name = "folded"
    function = "fold"
    output_field = models.TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        column, values = compiler.compile(self.lhs)
        sql = f"translate(lower(normalize({column}, NFKD)), %s, %s)"
        values = [*values, _LOOKALIKES + _DROPPED, _PLAIN]
        for ligature, letters in _LIGATURES.items():
            sql, values = f"replace({sql}, %s, %s)", [*values, ligature, letters]
        return sql, values


@receiver(connection_created)
def _teach_sqlite(connection: Any, **signal: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function("fold", 1, fold, deterministic=True)
