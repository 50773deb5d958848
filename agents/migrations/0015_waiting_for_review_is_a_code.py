"""What waits for a review is now found by a code. The first release stored a sentence."""

import json
from typing import Any

from django.db import migrations

SENTENCE = "The panel is still reviewing its markets' rules."
CODE = {"code": "reviewing.in_progress", "values": {}}


def coded(text: str) -> str:
    before, _, after = text.partition(SENTENCE)
    parts = [part for part in (before.strip(), CODE, after.strip()) if part]
    message = {"code": "text.joined", "values": {"parts": parts}, "text": text}
    return json.dumps(message, ensure_ascii=False, separators=(",", ":"))


def add_codes(apps: Any, schema_editor: Any) -> None:
    trades = apps.get_model("agents", "Trade").objects.filter(status="pending")
    verdicts = apps.get_model("agents", "Verdict").objects.filter(opportunity__closed_at=None)
    for rows, column in ((trades, "status_reason"), (verdicts, "reason")):
        for pk, text in list(rows.filter(**{f"{column}__contains": SENTENCE}).values_list("pk", column)):
            if not text.startswith('{"code":"'):
                rows.filter(pk=pk).update(**{column: coded(text)})


class Migration(migrations.Migration):
    dependencies = [("agents", "0014_longer_verdict")]

    operations = [migrations.RunPython(add_codes, migrations.RunPython.noop)]
