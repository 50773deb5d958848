from tests.running_desk import Desk

# The hook is registered first, and so runs last.
USE_AND_LEAVE = """
import atexit
from agents.graphs import checkpoints
atexit.register(lambda: print("closed:", checkpoints.saver().conn.closed))
checkpoints.saver().delete_thread("trade-1")
"""


def test_a_process_closes_its_checkpointers_pool_as_it_ends(tmp_path, postgres):
    desk = Desk(tmp_path, DATABASE_URL=postgres.url)
    desk.command("upgrade")
    ended = desk.command("shell", "--no-imports", "-c", USE_AND_LEAVE)
    assert (ended.stdout.strip(), ended.stderr) == ("closed: True", "")
