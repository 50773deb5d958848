import sqlite3
from random import Random

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from agents.platform import checkpoints
from agents.platform.checkpoint_file import DisposableSaver
from tests.exchange.matching import Fate
from tests.execution.orders.conftest import Race
from tests.running_desk import ForkedDesk

# The hook is registered first, and so runs last.
USE_AND_LEAVE = """
import atexit
from agents.platform import checkpoints
atexit.register(lambda: print("closed:", checkpoints.saver().conn.closed))
checkpoints.saver().delete_thread("trade-1")
"""


def test_a_process_closes_its_checkpointers_pool_as_it_ends(tmp_path, postgres):
    desk = ForkedDesk(tmp_path, DATABASE_URL=postgres.url)
    desk.command("upgrade")
    ended = desk.command("shell", "--no-imports", "-c", USE_AND_LEAVE)
    assert (ended.stdout.strip(), ended.stderr) == ("closed: True", "")


def damage(path, content):
    """As a desk finds it when it starts."""
    checkpoints.saver().conn.close()
    path.write_bytes(content(path.read_bytes()))
    checkpoints.saver().conn = sqlite3.connect(path, check_same_thread=False)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("spared", [0, 4096], ids=["all of it", "all but the first page"])
def test_a_basket_is_finished_although_its_checkpoints_are_random_bytes(live, settings, spared):
    race = Race(live)
    assert (race.go(Fate(delayed=2)), race.sent) == ("executing", 1)
    damage(settings.CHECKPOINT_FILE, lambda whole: whole[:spared] + Random(1).randbytes(len(whole) - spared))
    assert (live.finish(race.trade).status, race.sent) == ("filled", 3)
    live.cycle()
    assert not live.agent.last_run["errors"]


@pytest.mark.sqlite_only
def test_a_checkpoint_that_cannot_be_decoded_stops_neither_its_trade_nor_pruning(bench):
    bench.race()
    [trade] = bench.cycle()
    for go_on in (lambda: bench.approve(trade), lambda: checkpoints.prune(bench.time)):
        with checkpoints.saver().cursor() as cursor:
            assert cursor.execute("UPDATE checkpoints SET checkpoint = x'c1c1c1'").rowcount
        go_on()
        bench.cycle()
    assert trade.status == "filled"


def test_every_process_moves_to_the_file_that_replaces_a_damaged_one(tmp_path):
    first, second = (DisposableSaver(tmp_path / "checkpoints.sqlite3") for _ in range(2))
    thread = {"configurable": {"thread_id": "trade-1", "checkpoint_ns": ""}}
    first.put(thread, empty_checkpoint(), {}, {})
    with second.cursor() as cursor:
        cursor.execute("UPDATE checkpoints SET metadata = 'damaged'")
    assert first.get_tuple(thread) is None
    second.put(thread, empty_checkpoint(), {}, {})
    assert first.get_tuple(thread)
