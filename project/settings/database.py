from typing import Any

import environ

from project.environment import env, home

_url = env.url("DATABASE_URL", ("postgres", "postgresql", "sqlite"))
_database: dict[str, Any] = (
    environ.Env.db_url_config(_url)
    if _url
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(home.path / "dutchbook.sqlite3")}
)

if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        # A transaction that starts as a reader cannot wait for the write lock later: it fails at once.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL, as an order must be on disk before it is sent, even if the power fails.
        # Without secure_delete, an erased signature would stay in the file's free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}

DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHECKPOINT_FILE = home.path / "checkpoints.sqlite3"
