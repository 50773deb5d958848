import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import agents.models.alerts


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0017_searchable_markets"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AlertPreferences",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("topics", models.JSONField(default=agents.models.alerts.usual_topics)),
                ("language", models.CharField(default="en", max_length=10)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("summary_hour", models.PositiveSmallIntegerField(default=8)),
            ],
        ),
        migrations.CreateModel(
            name="ChatBot",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("username", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="ChatCard",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("message_id", models.BigIntegerField()),
                ("terms", models.TextField()),
                ("footer", models.TextField(blank=True)),
                ("has_buttons", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="ChatInvitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="alertchannel",
            name="address",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="alertchannel",
            name="label",
            field=models.CharField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name="alertchannel",
            name="question",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="alertchannel",
            name="service",
            field=models.CharField(
                blank=True,
                choices=[("telegram", "Telegram"), ("slack", "Slack"), ("mail", "Mail")],
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="alertchannel",
            name="summarised_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="alertchannel",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="alert_channels",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="alertchannel",
            name="wrong_codes",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="failure",
            name="kind",
            field=models.CharField(
                choices=[
                    ("process", "Process"),
                    ("catalogue", "Catalogue"),
                    ("scan", "Scan"),
                    ("cycle", "Cycle"),
                    ("trade", "Trade"),
                    ("chat", "Chat"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="alertchannel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("user", None), _negated=True),
                fields=("user", "service"),
                name="one_channel_per_service",
            ),
        ),
        migrations.AddField(
            model_name="alertpreferences",
            name="user",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="alert_preferences",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="chatcard",
            name="channel",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="cards", to="agents.alertchannel"
            ),
        ),
        migrations.AddField(
            model_name="chatcard",
            name="trade",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="chat_cards", to="agents.trade"
            ),
        ),
        migrations.AddField(
            model_name="chatinvitation",
            name="user",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="chat_invitation",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="chatcard",
            constraint=models.UniqueConstraint(
                fields=("channel", "trade", "version"), name="one_card_per_version"
            ),
        ),
    ]
