"""The secrets that let people in. Each is stored as a hash, or else encrypted."""

from base64 import urlsafe_b64encode
from hashlib import scrypt

from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac
from django_otp.plugins.otp_totp.models import TOTPDevice


def encrypt(secret: bytes) -> str:
    """Encrypt under the desk's secret key, which is never in the database or in its backups."""
    return _cipher().encrypt(secret, None).hex()


def decrypt(stored: str) -> bytes:
    """Undo `encrypt`. Under another secret key, this raises InvalidTag."""
    return _cipher().decrypt(bytes.fromhex(stored), None)


def hash_recovery_code(user_id: int, code: str) -> str:
    """Hash a code into django-otp's 16 characters. It needs no secret key, so it works on any machine."""
    # A code has only 49 random bits, so the hash is a slow one.
    digest = scrypt(code.encode(errors="replace"), salt=b"recovery %d" % user_id, n=2**12, r=8, p=1, dklen=12)
    return urlsafe_b64encode(digest).decode()


def _cipher() -> AESSIV:
    return AESSIV(salted_hmac("dutchbook.authenticator", "", algorithm="sha512").digest())


class Authenticator(TOTPDevice):  # type: ignore[misc]
    """A person's authenticator app, whose `key` is stored encrypted."""

    class Meta:
        proxy = True

    @property
    def bin_key(self) -> bytes:
        return decrypt(self.key)


class Invitation(models.Model):
    """A link that lets its holder choose one account's password, once."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitation")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation of {self.user}"


class ApiToken(models.Model):
    """A program's way to act as a person. It never allows more than that person's role."""

    class Scope(models.TextChoices):
        READ = "read"
        # All that the person may do without a second factor.
        WRITE = "write"
        # The token itself counts as a second factor.
        LIVE = "live"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=60)
    scope = models.CharField(max_length=5, choices=Scope)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
