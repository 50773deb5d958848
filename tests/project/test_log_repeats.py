import io
import json
import logging

import pytest

from agents import log_context
from project.log_formats import Json
from project.log_repeats import CountingHandler


class Log:
    def __init__(self, name):
        self.handler = CountingHandler(io.StringIO())
        self.handler.setFormatter(Json())
        self.logger = logging.Logger(name)
        self.logger.addHandler(self.handler)

    def fail(self, message, error):
        self.logger.error(message, exc_info=error)

    def lines(self, *keys):
        lines = map(json.loads, self.handler.stream.getvalue().splitlines())
        return [tuple(line.get(key) for key in keys) for line in lines]


@pytest.fixture
def log():
    return Log("agents.graphs.trade")


def test_an_error_is_logged_once_and_then_counted(log):
    for trade in (7, 7, 8, 7):
        with log_context.about(trade=trade):
            log.fail("It failed", KeyError("leg"))
    log.fail("It failed", KeyError("market"))
    log.handler.end_period()
    assert log.lines("trade", "exception", "repeats") == [
        ("7", "KeyError: 'leg'", None),
        ("8", "KeyError: 'leg'", None),
        (None, "KeyError: 'market'", None),
        ("7", None, 2),
    ]


def test_an_error_is_news_again_only_after_a_quiet_period(log):
    for times in (1, 3, 0, 2):
        for _ in range(times):
            log.fail("It failed", None)
        log.handler.end_period()
    said = ["It failed", "It failed (repeats: 3)", "It failed", "It failed (repeats: 1)"]
    assert log.lines("message") == [(each,) for each in said]


def test_a_librarys_numbered_attempts_are_one_error_and_the_count_outlives_the_process():
    log = Log("celery.worker.consumer")
    for attempt in range(12):
        log.fail(f"Cannot connect. Trying again in {2 * attempt} seconds.", None)
    log.handler.close()
    assert log.lines("repeats") == [(None,), (11,)]


def test_events_are_never_muted(log):
    for _ in range(2):
        log.logger.info("Resumed by admin.")
    assert len(log.lines("message")) == 2
