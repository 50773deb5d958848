import logging

from project.environment import env

LOG_LEVEL = (env.choice("DUTCHBOOK_LOG_LEVEL", ("debug", "info", "warning", "error")) or "warning").upper()


def _is_news(record: logging.LogRecord) -> bool:
    """Django logs every 503 as an error, but from /healthz it is an answer, and the usual one at start-up."""
    return record.getMessage() != "Service Unavailable: /healthz"


LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"no_health_checks": {"()": "django.utils.log.CallbackFilter", "callback": _is_news}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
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
