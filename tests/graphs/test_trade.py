from agents.graphs.trade import graph
from agents.platform import checkpoints


def thread(trade):
    return graph().get_state({"configurable": {"thread_id": f"trade-{trade.pk}"}})


def test_each_pending_trade_waits_at_an_interrupt_in_its_own_thread(bench):
    bench.race("one")
    bench.race("two")
    first, second = bench.cycle()
    bench.approve(first)
    assert not thread(first).values
    assert [each.value for each in thread(second).interrupts] == [
        {"trade_id": second.pk, "waiting_for": "approval"}
    ]


def test_a_trade_carries_on_after_its_checkpoint_is_lost(bench):
    bench.race()
    [trade] = bench.cycle()
    checkpoints.saver().delete_thread(f"trade-{trade.pk}")
    assert bench.approve(trade).status == "filled"


def test_a_pending_trade_expires_on_time(bench):
    bench.race()
    [trade] = bench.cycle()
    statuses = []
    for seconds in (599, 1):
        bench.wait(seconds=seconds)
        trade.refresh_from_db()
        statuses.append(trade.status)
    assert statuses == ["pending", "expired"]
