from typing import Any

from django.db import migrations

from agents.models.people import encrypt, hash_recovery_code


def protect_secrets(apps: Any, schema_editor: Any) -> None:
    """Encrypt the stored authenticator keys, and hash the recovery codes."""
    if schema_editor.connection.vendor == "sqlite":
        # Otherwise the old values would linger in the file's free space.
        schema_editor.execute("PRAGMA secure_delete = ON")
    for device in apps.get_model("otp_totp", "TOTPDevice").objects.all():
        device.key = encrypt(bytes.fromhex(device.key))
        device.save(update_fields=["key"])
    for code in apps.get_model("otp_static", "StaticToken").objects.select_related("device"):
        code.token = hash_recovery_code(code.device.user_id, code.token)
        code.save(update_fields=["token"])


class Migration(migrations.Migration):
    dependencies = [("agents", "0007_spending_cap_and_chain")]

    operations = [
        migrations.CreateModel(
            name="Authenticator",
            fields=[],
            options={"proxy": True, "indexes": [], "constraints": []},
            bases=("otp_totp.totpdevice",),
        ),
        migrations.RunPython(protect_secrets),
    ]
