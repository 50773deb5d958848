"""Hides users and TOTP devices from Django admin, which would skip our checks and show secrets."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin  # noqa: F401
from django.contrib.auth.models import Group, User
from django_otp.plugins.otp_static.admin import StaticDevice
from django_otp.plugins.otp_totp.admin import TOTPDevice

admin.site.unregister([User, Group, StaticDevice, TOTPDevice])
