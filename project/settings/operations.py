from datetime import timedelta
from pathlib import Path

from project.environment import env, home

PRODUCTION = env.flag("DUTCHBOOK_PRODUCTION", False)

KEEP_FOR = timedelta(days=env.whole_number("DUTCHBOOK_KEEP_DAYS", 30, minimum=1))

BACKUP_FOLDER = Path(env.text("DUTCHBOOK_BACKUP_FOLDER") or home.path / "backups").expanduser()
DAILY_BACKUPS = env.whole_number("DUTCHBOOK_DAILY_BACKUPS", 7)

HEARTBEAT_URL = env.url("DUTCHBOOK_HEARTBEAT_URL", ("https", "http"))
