"""Runs `dutchbook` in a fork of the server, and ends as that does."""

import marshal
import os
import signal
import socket
import sys
from contextlib import suppress

PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main():
    signal.pthread_sigmask(signal.SIG_BLOCK, PASSED_ON)
    lifeline, _held_until_this_process_ends = os.pipe()
    link = socket.socket(socket.AF_UNIX)
    link.connect(os.environ["TESTS_FORK_SERVER"])
    socket.send_fds(link, [b"."], [0, 1, 2, lifeline])
    link.sendall(marshal.dumps((sys.argv, dict(os.environ), os.getcwd())))
    answers = link.makefile()
    pid = int(answers.readline())

    def pass_on(number, _):
        with suppress(ProcessLookupError):
            os.kill(pid, number)

    for number in PASSED_ON:
        signal.signal(number, pass_on)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, PASSED_ON)
    # The fork says nothing if a signal ended it.
    if status := answers.read():
        sys.exit(int(status))
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
