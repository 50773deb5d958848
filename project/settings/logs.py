import logging

from project.environment import env
from project.settings.operations import PRODUCTION

_level = env.choice("DUTCHBOOK_LOG_LEVEL", ("debug", "info", "warning", "error"))
LOG_LEVEL = (_level or ("info" if PRODUCTION else "warning")).upper()
_format = env.choice("DUTCHBOOK_LOG_FORMAT", ("text", "json")) or ("json" if PRODUCTION else "text")


def _is_news(record: logging.LogRecord) -> bool:
    """Filter out Django's error for a 503 from /healthz, which is normal at start-up."""
    return record.getMessage() != "Service Unavailable: /healthz"


LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": "project.log_formats.Text"}, "json": {"()": "project.log_formats.Json"}},
    "filters": {"no_health_checks": {"()": "django.utils.log.CallbackFilter", "callback": _is_news}},
    "handlers": {"console": {"class": "project.log_repeats.CountingHandler", "formatter": _format}},
    "root": {"handlers": ["console"], "level": "ERROR" if LOG_LEVEL == "ERROR" else "WARNING"},
    "loggers": {
        # Only our own code gets chattier: a library's debug output can hold credentials.
        "agents": {"level": LOG_LEVEL},
        "dashboard": {"level": LOG_LEVEL},
        "project": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "ERROR"},
        "django.request": {"filters": ["no_health_checks"]},
    },
}
