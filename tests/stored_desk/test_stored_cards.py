"""What upgrading does to the waiting trades that the first release stored."""

import pytest

from agents import messages, tasks
from agents.execution import queue
from agents.messages.trades import Waits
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


def test_a_trade_that_waited_for_a_review_is_routed_when_that_ends(transactional_db):
    stored = "It was priced again. The panel is still reviewing its markets' rules."
    upgrade(f"""UPDATE agents_trade SET status_reason = "{stored}" WHERE status = 'pending'""")
    trade = Trade.objects.get(status="pending")
    assert trade.status_reason == stored
    queue.after_review(trade)
    trade.refresh_from_db()
    assert messages.has(trade.status_reason, Waits.MODE)
