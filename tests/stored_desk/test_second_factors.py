"""Second-factor secrets cannot be read from the database, whichever release stored them."""

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice

from agents.access import second_factor
from tests.dashboard.authenticator import Authenticator, enrol
from tests.stored_desk.test_stored_desk import load


def stored_secrets():
    tables = (TOTPDevice.objects.values_list("key"), StaticDevice.objects.values_list("token_set__token"))
    return " ".join(value for table in tables for (value,) in table)


@pytest.mark.sqlite_only
def test_the_first_releases_plain_secrets_are_protected_and_still_work(transactional_db):
    connection.ensure_connection()
    load("desk.sql.gz", connection.connection)
    user = User.objects.get()
    key = TOTPDevice.objects.create(user=user).bin_key
    StaticDevice.objects.create(user=user).token_set.create(token="abcde23456")
    call_command("migrate", verbosity=0)
    whole = connection.connection.serialize()
    assert [secret for secret in (key, key.hex().encode(), b"abcde23456") if secret in whole] == []
    assert second_factor.check(user, Authenticator(key).code())
    assert second_factor.check(user, "ABCDE-23456")


def test_under_another_secret_key_only_the_recovery_codes_work(db, settings):
    app = enrol(user := User.objects.create_user("owner"))
    codes = second_factor.new_recovery_codes(user)
    secrets = [app.totp.key.hex(), *(code.replace("-", "") for code in codes)]
    assert [secret for secret in secrets if secret in stored_secrets()] == []

    settings.SECRET_KEY = "that of another machine"
    with pytest.raises(second_factor.WrongCode, match="another secret key"):
        second_factor.check(user, app.code())
    second_factor.turn_off(user, codes[0])
    assert second_factor.check(user, enrol(user).code())
