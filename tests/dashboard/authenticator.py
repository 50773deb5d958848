"""Stands in for a person's authenticator app."""

import time
from base64 import b32decode

from django_otp.oath import TOTP

from agents.access import second_factor


class Authenticator:
    def __init__(self, key):
        self.totp = TOTP(b32decode(key.replace(" ", "")) if isinstance(key, str) else key)
        self.used = 0

    def code(self):
        """A code is good once, so a second one is that of the next half minute, which is accepted too."""
        self.used = self.totp.time = max(time.time(), self.used + self.totp.step)
        return f"{self.totp.token():06}"


def enrol(user):
    app = Authenticator(second_factor.begin(user).bin_key)
    second_factor.confirm(user, app.code())
    return app
