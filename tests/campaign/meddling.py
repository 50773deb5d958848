"""What people and the desk's own guards do to a trade while its orders go out, and what must follow."""

from agents.execution import attention, kill_switch
from agents.marketdata import trust
from agents.models import Order
from tests.campaign.worker import elsewhere, under_way

OWN_HALT = "The desk has halted itself."


class Meddling:
    def __init__(self, bench):
        self.bench = bench
        self.halted = False
        # The id of the last order that had been committed by then.
        self.distrusted_after = self.stopped_after = None
        # The numbers of the repairs that a person chose.
        self.chosen = set()

    def distrust(self):
        rows = self.bench.stored.relations
        elsewhere(lambda: trust.distrust(self.bench.admin, rows.filter(markets__trades=under_way()).first()))
        self.distrusted_after = elsewhere(last_order)

    def halt_by_a_person(self):
        elsewhere(lambda: kill_switch.halt(self.bench.admin, self.bench.agent))
        self.halted, self.stopped_after = True, elsewhere(last_order)

    def halt_by_the_desk(self):
        elsewhere(lambda: kill_switch.halt_agent(self.bench.agent, OWN_HALT))
        self.halted = True

    def choose(self, trade, name):
        self.chosen.add(trade.repairs + 1)
        attention.choose(self.bench.admin, trade, name)

    def check(self, trade):
        """Nothing was bought without a proof, a person's halt stopped the desk, and its own halt did not."""
        if self.distrusted_after is not None:
            assert not trade.orders.filter(pk__gt=self.distrusted_after, is_buy=True).exists()
        if self.stopped_after is not None:
            asked_for = self.chosen if trade.is_opening else {0, *self.chosen}
            assert not trade.orders.filter(pk__gt=self.stopped_after).exclude(repair__in=asked_for).exists()
        assert not trade.events.filter(kind="trade.needs_attention", message__contains=OWN_HALT).exists()


def last_order():
    return Order.objects.values_list("pk", flat=True).last() or 0
