from django.db import migrations


class Migration(migrations.Migration):
    """Rename the model. Its table keeps the name that every backup has for it."""

    dependencies = [("agents", "0012_verified_relations")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Duty", "ScheduledJob"),
                migrations.AlterModelTable("ScheduledJob", "agents_duty"),
                migrations.AlterModelOptions("ScheduledJob", {}),
            ]
        )
    ]
