from agents.execution import attention, decisions, orders
from agents.models import Rule, Trade
from agents.strategy import manual_trades
from tests.campaign import promises
from tests.campaign.worker import Worker
from tests.exchange.matching import Fate

# More than a basket of two legs and one repair takes.
STEPS = 32


def test_a_worker_may_die_after_any_commit_and_on_either_side_of_any_send(live):
    """Each basket's second fill fails, so a repair is among the steps."""
    Rule.objects.update(max_exposure=None)
    races = [live.exchange.markets.race(("0.60", "0.60"), size=500) for _ in range(STEPS)]
    live.watch()
    worker, deaths = Worker(live), []
    for step, rivals in enumerate(races, start=1):
        trade = manual_trades.open_markets(
            live.admin, live.agent, [rival.id for rival in rivals], live.agent.capital / 50
        )
        worker.work()
        live.exchange.engine.fates.clear()
        live.exchange.engine.fates.extend([Fate(), Fate(failing=(0,))])
        worker.steps, worker.mishaps = [], {step: worker.die}
        decisions.approve(live.admin, trade)
        for _ in range(8):
            worker.wait(10)
            trade.refresh_from_db()
            if trade.status == "needs_attention":
                assert attention.situation_of(trade).unsettled_orders
                orders.declare_void(live.admin, orders.overdue().get(trade=trade))
            elif trade.is_finished:
                break
        assert trade.is_finished
        assert len({live.account.shares[rival.tokens[1]] for rival in rivals}) == 1
        promises.check_ledger(live)
        # Watching its failed fill would add steps to the next basket.
        Trade.objects.update(due_at=None)
        if worker.mishaps:
            break
        deaths.append(worker.steps[step - 1])
    assert worker.mishaps, "The last step was never reached."
    assert deaths.count("the start of a send") == deaths.count("the end of a send") == 3
    assert len({order_id for order_id, _ in live.exchange.posted}) == len(live.exchange.posted)
