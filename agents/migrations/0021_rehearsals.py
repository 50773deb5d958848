import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0020_stored_groups_and_volumes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "trouble",
                    models.CharField(
                        choices=[
                            ("fail-leg", "A failed leg"),
                            ("lose-reply", "A lost reply"),
                            ("dispute", "A disputed result"),
                        ],
                        max_length=10,
                    ),
                ),
                ("began_at", models.DateTimeField(null=True)),
                ("market_id", models.CharField(blank=True, max_length=100)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rehearsals",
                        to="agents.agent",
                    ),
                ),
                (
                    "trade",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rehearsal",
                        to="agents.trade",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ended_at", None)),
                        fields=("agent",),
                        name="one_rehearsal_at_a_time",
                    )
                ],
            },
        ),
    ]
