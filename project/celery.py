import os
from typing import Any

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")

app = Celery("dutchbook")
app.config_from_object("django.conf:settings", namespace="CELERY")
# Celery's current app is per thread. Views and thread pools fall back to the default one.
app.set_default()


@signals.setup_logging.connect
def keep_django_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""
