from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0004_halts_of_the_desks_own"),
    ]

    operations = [
        migrations.AddField(
            model_name="pause",
            name="purpose",
            field=models.CharField(
                choices=[("buy", "Buy"), ("sell", "Sell"), ("redeem", "Redeem"), ("convert", "Convert")],
                default="buy",
                max_length=7,
            ),
        ),
        migrations.AddField(
            model_name="takenliquidity",
            name="missing_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="ledgerentry",
            name="kind",
            field=models.CharField(
                choices=[
                    ("deposit", "Deposit"),
                    ("withdrawal", "Withdrawal"),
                    ("reservation", "Reservation"),
                    ("release", "Release"),
                    ("fill", "Fill"),
                    ("reversal", "Reversal"),
                    ("correction", "Correction"),
                    ("redemption", "Redemption"),
                    ("realisation", "Realisation"),
                    ("adjustment", "Adjustment"),
                    ("reward", "Reward"),
                ],
                max_length=12,
            ),
        ),
    ]
