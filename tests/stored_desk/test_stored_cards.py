"""What upgrading does to the waiting trades that the first release stored."""

import pytest

from agents import tasks
from agents.models import Trade
from tests.bench import Bench
from tests.stored_desk.test_stored_orders import upgrade

pytestmark = pytest.mark.sqlite_only

CLOSE_FOR_A_NEVER = """
    UPDATE agents_trade SET kind = 'close', reason = 'Its rule now says never.',
    position_id = (SELECT position_id FROM agents_trade WHERE status = 'filled') WHERE status = 'pending'
"""


def test_a_close_whose_never_was_lifted_before_the_upgrade_is_withdrawn(transactional_db):
    upgrade(CLOSE_FOR_A_NEVER)
    with Bench() as bench:
        tasks.recheck()
        close = Trade.objects.get(agent__feed=bench.stored, kind="close")
    assert (close.cause, close.status) == ("never", "canceled")
