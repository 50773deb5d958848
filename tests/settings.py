"""The real settings in a temporary home, without Redis. DATABASE_URL chooses the database, as ever."""

import atexit
import os
import shutil
import socket
import tempfile

from tests.exchange.addresses import SERVICES, addresses, as_environment

# A developer's own desk, and above all their wallet, must be out of the tests' reach.
for _name in list(os.environ):
    if _name.startswith(("POLY_", "DUTCHBOOK_")) or _name == "REDIS_URL":
        del os.environ[_name]
_home = os.environ["DUTCHBOOK_HOME"] = tempfile.mkdtemp(prefix="dutchbook-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

# So must the real venue, for child processes too. Its addresses lead to a held port that never answers.
_nowhere = socket.socket()
_nowhere.bind(("127.0.0.1", 0))
atexit.register(_nowhere.close)
os.environ.update(as_environment(addresses(dict.fromkeys(SERVICES, _nowhere.getsockname()[1]))))

from project.settings import *  # noqa: E402
from project.settings import DATABASES  # noqa: E402

SECRET_KEY = "only-for-tests"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise every test client lists all static files first.

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads can race as they do in a real desk.
    DATABASES["default"]["TEST"] = {"NAME": os.path.join(_home, "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
