from decimal import Decimal
from typing import Any

from django.db import migrations, models

import agents.models.fields


def carry_over(apps: Any, schema_editor: Any) -> None:
    """Name the cause of each agent's close and roll, and have what is waiting or held checked once."""
    own = apps.get_model("agents", "Trade").objects.filter(source="agent")
    own.filter(kind="roll").update(cause="lifetime")
    own.filter(kind="close").update(cause="gain")
    own.filter(kind="close", reason="Its rule now says never.").update(cause="never")
    apps.get_model("agents", "Opportunity").objects.update(lowest_profit=models.F("profit"))
    apps.get_model("agents", "StoredFeed").objects.update(recheck_due=True)


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0009_failures_in_a_row"),
    ]

    operations = [
        migrations.AddField(
            model_name="opportunity",
            name="lowest_profit",
            field=agents.models.fields.MillionthsField(default=Decimal("0")),
        ),
        migrations.AddField(
            model_name="storedfeed",
            name="recheck_due",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="trade",
            name="cause",
            field=models.CharField(
                blank=True,
                choices=[("never", "Never"), ("gain", "Gain"), ("lifetime", "Lifetime")],
                max_length=8,
            ),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
    ]
