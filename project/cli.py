"""The `dutchbook` script, which `manage.py` runs too."""

import gc
import io
import os
import sys

from django.core.management import execute_from_command_line, load_command_class

from agents.errors import DutchbookError
from project import __version__
from project.home import Home
from project.overview import overview

# These only read a recording. They start faster without Django's apps and Celery.
STANDALONE = {"scan", "relations", "review", "drill"}
CREATE_THE_HOME = {"up", "upgrade", "migrate", "restore", "serve"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The locale may lack a letter of a market's text.
    try:
        run(sys.argv)
    except DutchbookError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    finally:
        gc.freeze()  # Python would walk every object again, several times, on its way out.


def run(argv: list[str]) -> None:
    if argv[1:] in ([], ["help"], ["-h"], ["--help"]):
        print(overview(os.path.basename(argv[0])))
        return
    name = argv[1]
    if name in ("version", "--version"):
        print(f"Dutchbook {__version__}")
        return
    if name in STANDALONE:
        load_command_class("agents", name).run_from_argv(argv)
        return
    # Importing makes many objects and little garbage, so collecting at Python's usual pace only slows it.
    gc.set_threshold(50_000)
    if name in CREATE_THE_HOME and not {"-h", "--help"} & set(argv):
        os.umask(0o077)  # SQLite creates its files with the default permissions.
        Home.locate().prepare()
    execute_from_command_line(argv)
