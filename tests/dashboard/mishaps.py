"""Ways to bring a trade on the bench to need attention."""

from unittest import mock

from agents.execution import decisions, kill_switch
from agents.venues.broker import OrderReport
from agents.venues.paper import PaperBroker


def fail_a_leg(bench, name="race"):
    """A person halts the agent as its first leg goes, and resumes it afterwards."""
    bench.race(name)
    [trade] = bench.cycle()
    send = PaperBroker.send

    def send_and_halt(broker, order):
        kill_switch.halt(bench.admin, bench.agent)
        return send(broker, order)

    with mock.patch.object(PaperBroker, "send", send_and_halt):
        bench.approve(trade)
    kill_switch.resume(bench.admin, bench.agent)
    bench.agent.refresh_from_db()
    assert trade.status == "needs_attention", trade.status_reason
    return trade


def lose_an_order(bench, monkeypatch):
    bench.race()
    [trade] = bench.cycle()
    for call in ("send", "lookup"):
        monkeypatch.setattr(PaperBroker, call, lambda self, order: OrderReport("unknown"))
    decisions.approve(bench.admin, trade)
    bench.work()
    bench.wait(seconds=60)
    trade.refresh_from_db()
    assert trade.status == "needs_attention", trade.status_reason
    return trade
