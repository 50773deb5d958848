"""The process in which a recording or a backtest from the dashboard runs, below the desk's priority."""

import os
import signal
import sys

import django

NICENESS = 15


def main(model: str, job_id: str, parent: str) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    django.setup()
    from django.apps import apps

    from agents.backtest import running

    # As Ctrl-C does, so that its replays are ended and their scratch files removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    job = apps.get_model("agents", model).objects.get(pk=job_id)
    running.run(job, niceness=NICENESS, desk_is_up=lambda: os.getppid() == int(parent))


if __name__ == "__main__":
    main(*sys.argv[1:])
