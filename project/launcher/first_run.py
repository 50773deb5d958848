"""Brings the database up to date, and gives a new desk its first admin."""

import secrets
from collections.abc import Callable

from django.contrib.auth.models import User
from django.core.management import call_command

from agents.management.database import has_pending_migrations

FIRST_ADMIN = "admin"


def migrate(say: Callable[[str], None]) -> None:
    if has_pending_migrations():
        say("Preparing the database.")
        call_command("migrate", interactive=False, verbosity=0)


def create_first_admin(say: Callable[[str], None]) -> None:
    if User.objects.exists():
        return
    password = secrets.token_hex(10)
    User.objects.create_superuser(FIRST_ADMIN, password=password)
    say(
        f"\n  Username: {FIRST_ADMIN}\n  Password: {password}\n\n"
        f"The password is shown only this once. `dutchbook changepassword {FIRST_ADMIN}` sets a new one."
    )
