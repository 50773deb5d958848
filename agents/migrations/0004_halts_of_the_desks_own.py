from typing import Any

from django.db import migrations, models


def mark_the_desks_own(apps: Any, schema_editor: Any) -> None:
    """Until now, only its wording told a person's halt from the desk's."""
    halted = apps.get_model("agents", "Agent").objects.exclude(halt_reason="")
    halted.exclude(halt_reason__startswith="Halted by ").update(halted_itself=True)


class Migration(migrations.Migration):
    dependencies = [("agents", "0003_one_profit_for_each_position")]

    operations = [
        migrations.AddField("agent", "halted_itself", models.BooleanField(default=False)),
        migrations.RunPython(mark_the_desks_own, migrations.RunPython.noop),
    ]
