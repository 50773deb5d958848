from project.environment import env

LOG_LEVEL = (env.choice("DUTCHBOOK_LOG_LEVEL", ("debug", "info", "warning", "error")) or "warning").upper()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "ERROR" if LOG_LEVEL == "ERROR" else "WARNING"},
    "loggers": {
        # Only our own code gets chattier: a library's debug output can hold credentials.
        "agents": {"level": LOG_LEVEL},
        "dashboard": {"level": LOG_LEVEL},
        "project": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "ERROR"},
    },
}
