"""What upgrading does to the halts and orders that the first release stored."""

import pytest
from django.core.management import call_command
from django.db import connection

from agents.models import Agent, Order
from agents.risk import halts
from tests.stored_desk.test_stored_desk import load

pytestmark = pytest.mark.sqlite_only


def upgrade(*statements):
    connection.ensure_connection()
    load("desk.sql.gz", connection.connection)
    for statement in statements:
        connection.connection.execute(statement)
    call_command("migrate", verbosity=0)


@pytest.mark.parametrize(
    ("reason", "hedges"), [("Halted by admin.", False), ("The loop guard halted it.", True)]
)
def test_only_a_persons_halt_still_stops_hedging(transactional_db, reason, hedges):
    upgrade(f"UPDATE agents_agent SET halt_reason = '{reason}'")
    agent = Agent.objects.get()
    assert (halts.why_halted(agent), not halts.why_not_hedging(agent)) == (reason, hedges)


@pytest.mark.parametrize(("status", "kept"), [("void", ""), ("unknown", "signature")])
def test_only_an_order_in_flight_keeps_its_signature(transactional_db, status, kept):
    upgrade(
        "UPDATE agents_order SET signed = 'signature'",
        f"UPDATE agents_order SET status = '{status}' WHERE status = 'unknown'",
    )
    assert dict(Order.objects.values_list("status", "signed").distinct()) == {"done": "", status: kept}
