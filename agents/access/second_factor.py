"""A person's authenticator app, and the recovery codes that stand in for it."""

import re
import secrets

from cryptography.exceptions import InvalidTag
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken

from agents.errors import Refused
from agents.messages.access import SecondFactor
from agents.models.people import Authenticator, encrypt, hash_recovery_code
from agents.platform import events, locks

KEY_BYTES = 20
RECOVERY_CODES = 10
RECOVERY_CODE_LENGTH = 10
# Without the characters that are easily taken for each other.
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


class WrongCode(Refused):
    pass


def is_on(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user, confirmed=True).exists())


def recovery_codes_left(user: User) -> int:
    return int(StaticToken.objects.filter(device__user=user).count())


@transaction.atomic
def begin(user: User) -> Authenticator:
    """Create an authenticator, which counts for nothing until `confirm` has seen a code from it."""
    if is_on(user):
        raise Refused(SecondFactor.ALREADY_ON())
    erase(user)
    key = encrypt(secrets.token_bytes(KEY_BYTES))
    device: Authenticator = Authenticator.objects.create(
        user=user, name="Authenticator app", key=key, confirmed=False
    )
    return device


def unconfirmed(user: User) -> Authenticator | None:
    device: Authenticator | None = Authenticator.objects.filter(user=user, confirmed=False).first()
    return device


def confirm(user: User, code: str) -> Device:
    device = _verify(Authenticator, user, _tidy(code), confirmed=False)
    with transaction.atomic():
        locks.update(device, confirmed=True)
        events.record(None, "people.second_factor", SecondFactor.TURNED_ON(user=user), actor=user)
    return device


def check(user: User, code: str) -> Device:
    """The device that accepts this code, which is then used up."""
    code = _tidy(code)
    if len(code) == RECOVERY_CODE_LENGTH:
        return _verify(StaticDevice, user, hash_recovery_code(user.pk, code))
    try:
        return _verify(Authenticator, user, code)
    except InvalidTag:
        raise WrongCode(SecondFactor.OTHER_KEY()) from None


@transaction.atomic
def new_recovery_codes(user: User) -> list[str]:
    """Replace the user's recovery codes, and return the new ones."""
    device, _ = StaticDevice.objects.get_or_create(user=user, name="Recovery codes")
    device.token_set.all().delete()
    codes = [
        "".join(secrets.choice(ALPHABET) for _ in range(RECOVERY_CODE_LENGTH)) for _ in range(RECOVERY_CODES)
    ]
    StaticToken.objects.bulk_create(
        StaticToken(device=device, token=hash_recovery_code(user.pk, code)) for code in codes
    )
    return [f"{code[:5]}-{code[5:]}" for code in codes]


def turn_off(user: User, code: str) -> None:
    check(user, code)
    with transaction.atomic():
        erase(user)
        message = SecondFactor.TURNED_OFF(user=user)
        events.record(None, "people.second_factor", message, level=events.Level.WARNING, actor=user)


def erase(user: User) -> None:
    Authenticator.objects.filter(user=user).delete()
    StaticDevice.objects.filter(user=user).delete()


def _verify(kind: type[Device], user: User, code: str, *, confirmed: bool = True) -> Device:
    # A wrong code is refused outside the transaction, or it would undo the count of wrong codes.
    with transaction.atomic():
        device = kind.objects.select_for_update().filter(user=user, confirmed=confirmed).first()
        if device is None:
            raise WrongCode(SecondFactor.NOT_SET_UP())
        allowed, hold = device.verify_is_allowed()
        if allowed and device.verify_token(code):
            return device
    if not allowed:
        seconds = int((hold["locked_until"] - timezone.now()).total_seconds()) + 1
        raise WrongCode(SecondFactor.WAIT(seconds=seconds))
    raise WrongCode(SecondFactor.WRONG_CODE())


def _tidy(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()
