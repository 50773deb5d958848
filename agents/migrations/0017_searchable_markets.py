import json

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from agents.models.catalogue import LONGEST_SLUG, words_to_search


def add_words(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    markets = apps.get_model("agents", "StoredMarket").objects.order_by("pk")
    rows, last = markets.values_list("pk", "slug", "event_slug", "question", "data"), 0
    while batch := list(rows.filter(pk__gt=last)[:2000]):
        last = batch[-1][0]
        values = [
            (
                slug[:LONGEST_SLUG],
                event[:LONGEST_SLUG],
                words_to_search(json.loads(data)["event"]["title"], question),
                pk,
            )
            for pk, slug, event, question, data in batch
        ]
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE agents_storedmarket SET slug = %s, event_slug = %s, words = %s WHERE id = %s", values
            )


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0016_batches_and_timings"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedmarket",
            name="words",
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.RunPython(add_words, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="storedmarket",
            index=models.Index(
                fields=["feed", "id", "listed", "words"], name="agents_stor_feed_id_ba7b4b_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="storedmarket",
            index=models.Index(
                fields=["feed", "id", "venue_id", "slug", "event_slug"], name="agents_stor_feed_id_0eb408_idx"
            ),
        ),
    ]
