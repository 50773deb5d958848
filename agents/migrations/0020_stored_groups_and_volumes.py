import json
from decimal import Decimal

import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def add_volumes(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    rows, last = apps.get_model("agents", "StoredMarket").objects.order_by("pk").values_list("pk", "data"), 0
    while batch := list(rows.filter(pk__gt=last)[:2000]):
        last = batch[-1][0]
        values = [(int(Decimal(json.loads(data)["volume"])), pk) for pk, data in batch]
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE agents_storedmarket SET volume = %s WHERE id = %s", values)


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0019_backtests"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=24)),
                ("digest", models.CharField(max_length=24)),
                ("volume", models.FloatField()),
                ("data", models.BinaryField()),
            ],
            options={
                "verbose_name": "group",
            },
        ),
        migrations.AddField(
            model_name="storedfeed",
            name="announced",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="storedfeed",
            name="groups_version",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="storedmarket",
            name="volume",
            field=models.BigIntegerField(default=0),
        ),
        migrations.RunPython(add_volumes, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="storedmarket",
            index=models.Index(fields=["feed", "volume"], name="agents_stor_feed_id_dcbc08_idx"),
        ),
        migrations.AddField(
            model_name="storedgroup",
            name="feed",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="groups", to="agents.storedfeed"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedgroup",
            constraint=models.UniqueConstraint(fields=("feed", "key"), name="one_group_per_feed"),
        ),
    ]
