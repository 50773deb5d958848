import json
import logging
from datetime import UTC, datetime

from agents import log_context


class Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        subjects = "".join(f" {name}={value}" for name, value in log_context.current().items())
        # A market's text must not get to forge a line, or to steer the terminal.
        message = "".join(char if char.isprintable() else " " for char in record.message)
        return f"{self.formatTime(record)} {record.levelname} {record.name}{subjects}: {message}"


class Json(logging.Formatter):
    """One object a line, with ids as strings, as in the API."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            **{name: str(value) for name, value in log_context.current().items()},
            "message": record.getMessage(),
        }
        line |= {name: vars(record)[name] for name in ("event", "repeats") if name in vars(record)}
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)
