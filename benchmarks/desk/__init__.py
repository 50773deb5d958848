"""Benchmarks of the whole desk, on a throwaway PostgreSQL. Importing this sets Django up for it."""

import os

import django

from project.launcher.ports import free_port

PORT = free_port()
os.environ["DATABASE_URL"] = f"postgres://dutchbook@127.0.0.1:{PORT}/postgres"
# These settings keep a real desk, its wallet and the real venue out of reach.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
# Playwright keeps an event loop open in the main thread, though nothing here runs inside it.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
django.setup()
