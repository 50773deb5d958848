from decimal import Decimal
from typing import Any

import django.core.validators
from django.db import migrations, models

import agents.models.fields


def set_the_new_defaults(apps: Any, schema_editor: Any) -> None:
    for root in apps.get_model("agents", "Rule").objects.filter(scope="global", agent=None):
        root.cost_of_cash, root.max_auto_return = 4, 15
        if root.max_event_exposure is None:
            # A limit on one trade that an admin raised must still be within reach.
            raised = root.max_trade is not None and root.max_trade > 2000
            root.max_event_exposure = root.max_trade + (root.repair_allowance or 25) if raised else 1000
        root.save()


def move_the_annualised_return(apps: Any, schema_editor: Any) -> None:
    """`priority` held it in hundredths of a percent. Amounts are stored in millionths."""
    schema_editor.execute(
        "UPDATE agents_trade SET annualised_return = CAST(priority AS BIGINT) * 100, "
        "priority = expected_profit / 10000 WHERE kind = 'open'"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0005_cool_downs_and_paper_levels"),
    ]

    operations = [
        migrations.AddField(
            model_name="historicalrule",
            name="cost_of_cash",
            field=agents.models.fields.MillionthsField(
                blank=True,
                help_text="What locked cash costs, in percent a year.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(Decimal("0")),
                    django.core.validators.MaxValueValidator(Decimal("1000")),
                ],
            ),
        ),
        migrations.AddField(
            model_name="historicalrule",
            name="max_auto_return",
            field=agents.models.fields.MillionthsField(
                blank=True,
                help_text="A return above this, in percent, waits for a person even in AUTO.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(Decimal("0")),
                    django.core.validators.MaxValueValidator(Decimal("1000000000")),
                ],
            ),
        ),
        migrations.AddField(
            model_name="rule",
            name="cost_of_cash",
            field=agents.models.fields.MillionthsField(
                blank=True,
                help_text="What locked cash costs, in percent a year.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(Decimal("0")),
                    django.core.validators.MaxValueValidator(Decimal("1000")),
                ],
            ),
        ),
        migrations.AddField(
            model_name="rule",
            name="max_auto_return",
            field=agents.models.fields.MillionthsField(
                blank=True,
                help_text="A return above this, in percent, waits for a person even in AUTO.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(Decimal("0")),
                    django.core.validators.MaxValueValidator(Decimal("1000000000")),
                ],
            ),
        ),
        migrations.AddField(
            model_name="trade",
            name="annualised_return",
            field=agents.models.fields.MillionthsField(default=Decimal("0")),
        ),
        migrations.AddField(
            model_name="trade",
            name="cost_of_cash",
            field=agents.models.fields.MillionthsField(null=True),
        ),
        migrations.AddField(
            model_name="trade",
            name="failure_chance",
            field=agents.models.fields.MillionthsField(null=True),
        ),
        migrations.AddField(
            model_name="trade",
            name="part",
            field=agents.models.fields.MillionthsField(default=Decimal("1")),
        ),
        migrations.AddField(
            model_name="trade",
            name="top_return",
            field=agents.models.fields.MillionthsField(default=Decimal("0")),
        ),
        migrations.AddField(
            model_name="verdict",
            name="edge_parts",
            field=models.JSONField(null=True),
        ),
        migrations.RunPython(set_the_new_defaults),
        migrations.RunPython(move_the_annualised_return),
    ]
