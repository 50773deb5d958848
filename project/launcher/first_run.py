"""Gives a new desk its first admin."""

import secrets
from collections.abc import Callable

from django.contrib.auth.models import User

FIRST_ADMIN = "admin"


def create_first_admin(say: Callable[[str], None]) -> None:
    if User.objects.exists():
        return
    password = secrets.token_hex(10)
    User.objects.create_superuser(FIRST_ADMIN, password=password)
    say(
        f"\n  Username: {FIRST_ADMIN}\n  Password: {password}\n\n"
        f"The password is shown only this once. `dutchbook changepassword {FIRST_ADMIN}` sets a new one."
    )
