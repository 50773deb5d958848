"""Ways to bring a trade on the bench to need attention."""

from agents.desk.trading import decisions
from agents.models import CASH, PaperBalance
from agents.venues.broker import OrderReport
from agents.venues.paper import PaperBroker


def fail_a_leg(bench, name="race"):
    """The venue finds cash for the first leg only. Afterwards it has the rest again."""
    bench.rule(repair_allowance=0)
    bench.race(name)
    [trade] = bench.cycle()
    wallet = PaperBalance.objects.filter(agent=bench.agent, asset=CASH)
    hidden = wallet.get().amount - 50
    wallet.update(amount=50)
    bench.approve(trade)
    wallet.update(amount=wallet.get().amount + hidden)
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
