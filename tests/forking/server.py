"""Imports what reads no setting, and then forks for each client."""

import atexit
import fcntl
import gc
import marshal
import os
import pkgutil
import select
import signal
import socket
import sys
import traceback
from importlib import import_module

LIBRARIES = """
    celery.app.base celery.apps.beat celery.apps.worker celery.worker.consumer channels_redis.pubsub
    django.contrib.admin django.core.management django.db.migrations.executor django.test httpx
    kombu.transport.redis langchain_openai langgraph.checkpoint.postgres langgraph.checkpoint.sqlite
    langgraph.graph openai.resources.chat polymarket prometheus_client psycopg requests rich.console web3
"""
# import-linter keeps these free of Django.
CORE = ("agents.arbitrage", "agents.markets", "agents.panel", "agents.relations")


def preload():
    gc.disable()
    for name in LIBRARIES.split():
        import_module(name)
    for package in CORE:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
    gc.freeze()
    gc.enable()


def fork_for_a_client(listener):
    """Serve until the tests end. Only a fork returns, with its link to the client."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        link, _ = listener.accept()
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return link
        link.close()
    sys.exit()


def take_the_clients_place(link):
    os.setsid()
    *streams, lifeline = socket.recv_fds(link, 1, 4)[1]
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    # The kernel kills this process as the client's end of the pipe closes, so a SIGKILL is not late.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    sys.argv, variables, folder = marshal.load(link.makefile("rb"))
    os.environ.clear()
    os.environ.update(variables)
    os.chdir(folder)
    link.sendall(b"%d\n" % os.getpid())


def leave_at_once():
    """Spare Python from taking the shared libraries apart, which would copy all their memory."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def run_the_command():
    from project.cli import main

    try:
        main()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
            return 1
        return stop.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    atexit.register(leave_at_once)  # The first to be registered is the last to run.
    preload()
    link = fork_for_a_client(socket.socket(fileno=int(sys.argv[1])))
    take_the_clients_place(link)
    # Detached, so that it closes only with the process, and the client does not end first.
    os.write(link.detach(), b"%d" % run_the_command())
