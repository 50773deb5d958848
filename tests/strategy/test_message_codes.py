"""Reasons keep their codes through the database, inside JSON columns too."""

from agents import messages
from agents.errors import Refused
from agents.execution import decisions
from agents.messages.strategy import Sizing
from agents.messages.trades import Proposed, TradeEvent, Waits
from agents.models import Trade
from agents.models.fields import to_json
from agents.strategy import cycles


def test_a_trades_reasons_checks_and_events_are_codes(bench):
    bench.race()
    [queued] = bench.cycle()
    trade = Trade.objects.get(status_reason__code=Waits.MODE, reason__code=Proposed.MISPRICED)
    assert trade == queued
    assert messages.has(trade.checks[-1]["detail"], Sizing.FITS)
    assert to_json(trade.checks)[-1]["detail"].startswith("It may cost up to $")

    decisions.reject(bench.admin, trade, "Too {thin}.")
    event = trade.events.get(message__code=TradeEvent.CHANGED_BY)
    assert event.message.endswith(f"rejected by {bench.admin}. Too {{thin}}.")


def test_a_cycles_errors_are_codes_and_are_logged_once(bench, monkeypatch):
    def refuse(*args, **kwargs):
        raise Refused(Sizing.NO_PROFIT())

    monkeypatch.setattr(cycles, "observe", refuse)
    bench.cycle()
    bench.cycle()
    [error] = bench.agent.last_run["errors"]
    assert messages.has(error, Sizing.NO_PROFIT)
    assert bench.agent.events.filter(kind="cycle.failed").count() == 1
