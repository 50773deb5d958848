from decimal import Decimal

from django.db import migrations, models
from django.db.migrations.state import StateApps

import agents.models.fields


def restate_profits(apps: StateApps, schema_editor: object) -> None:
    """Make each position's trades add up to its profit.

    A close used to store the position's whole remaining profit, which its opening had already counted.
    """
    Trade, Posting = apps.get_model("agents", "Trade"), apps.get_model("agents", "Posting")
    for position in apps.get_model("agents", "Position").objects.iterator():
        trades = list(position.trades.exclude(actual_profit=None).order_by("pk"))
        realised = Posting.objects.filter(entry__position=position, account="profit")
        so_far = Decimal(0)
        for trade in trades:
            if first := trade.entries.order_by("pk").first():
                earlier = realised.filter(entry__pk__lt=first.pk).aggregate(sum=models.Sum("amount"))["sum"]
                trade.actual_profit += -(earlier or 0) - so_far
            so_far += trade.actual_profit
            trade.save(update_fields=["actual_profit"])
        under_way = position.trades.filter(status__in=["executing", "needs_attention"]).exclude(kind="redeem")
        profit = position.realised + position.guaranteed - position.invested
        position.profit = so_far if under_way.exists() else profit
        position.save(update_fields=["profit"])
        if rest := position.profit - so_far:
            redemption = Trade.objects.filter(kind="redeem", entries__position=position).order_by("pk").last()
            trade = redemption or position.trades.get(kind="open")
            trade.actual_profit, trade.revaluation = (
                (trade.actual_profit or 0) + rest,
                trade.revaluation + rest,
            )
            trade.save(update_fields=["actual_profit", "revaluation"])


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0002_converting_is_on"),
    ]

    operations = [
        migrations.AddField(
            model_name="holding",
            name="sale_value",
            field=agents.models.fields.MillionthsField(default=Decimal("0")),
        ),
        migrations.AddField(
            model_name="position",
            name="profit",
            field=agents.models.fields.MillionthsField(default=Decimal("0")),
        ),
        migrations.AddField(
            model_name="position",
            name="proof_lost_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="trade",
            name="revaluation",
            field=agents.models.fields.MillionthsField(default=Decimal("0")),
        ),
        migrations.RunPython(restate_profits, migrations.RunPython.noop),
    ]
