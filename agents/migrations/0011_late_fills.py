from typing import Any

from django.db import migrations, models
from django.utils import timezone


def erase_signatures(apps: Any, schema_editor: Any) -> None:
    orders = apps.get_model("agents", "Order").objects
    orders.exclude(status__in=["unknown", "working"]).exclude(signed="").update(signed="")


def watch_failed_fills(apps: Any, schema_editor: Any) -> None:
    """They were taken as final, so the venue has not been asked about them since."""
    trades = apps.get_model("agents", "Trade").objects.exclude(agent__lifecycle="stopped")
    trades.filter(orders__fills__status="failed", due_at=None).update(due_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("agents", "0010_changes_reach_waiting_trades")]

    operations = [
        migrations.AddField("fill", "estimated", models.BooleanField(default=False)),
        migrations.AddField("fill", "late", models.BooleanField(default=False)),
        migrations.AddField("trade", "repairs_tried", models.JSONField(default=list)),
        migrations.AddField("trade", "repaired_at", models.DateTimeField(null=True)),
        migrations.RunPython(erase_signatures, migrations.RunPython.noop),
        migrations.RunPython(watch_failed_fills, migrations.RunPython.noop),
    ]
