"""An approval counts only while its giver may still approve."""

import pytest

from agents.access import people
from agents.access.permissions import Role
from agents.execution import decisions
from agents.models import Order
from agents.strategy import hiring, manual_trades

LOSSES = {
    "demoted": lambda bench, user: people.set_role(bench.admin, user, Role.VIEWER),
    "removed": lambda bench, user: people.remove(bench.admin, user),
    "unshared": lambda bench, user: people.unshare(bench.admin, user, bench.agent),
    "changed in the database": lambda bench, user: user.groups.clear(),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_the_first_of_two_approvals_lapses(bench, loss):
    bench.rule(two_person_amount=10)
    bench.race()
    [trade] = bench.cycle()
    decisions.approve(first := bench.person("first"), trade)
    LOSSES[loss](bench, first)
    assert bench.approve(trade).status == "pending"
    assert bench.approve(trade, bench.person("third")).status == "filled"


def test_a_promotion_leaves_an_approval_standing(bench):
    bench.rule(two_person_amount=10)
    bench.race()
    [trade] = bench.cycle()
    decisions.approve(first := bench.person("first"), trade)
    people.set_role(bench.admin, first, Role.ADMIN)
    assert bench.approve(trade).status == "filled"


@pytest.mark.parametrize("needed", [1, 2])
def test_nothing_is_sent_on_an_approval_that_lapsed_before_sending(bench, needed):
    bench.rule(two_person_amount=10 if needed == 2 else None)
    bench.race()
    [trade] = bench.cycle()
    first = bench.person("first")
    for approver in (first, bench.admin)[:needed]:
        decisions.approve(approver, trade)
    LOSSES["demoted"](bench, first)
    bench.work()
    trade.refresh_from_db()
    assert (trade.status, "approval of first" in trade.status_reason) == ("expired", True)
    assert (Order.objects.count(), trade.reserved, bench.audit()) == (0, 0, [])


def test_a_trade_that_auto_took_from_a_person_lapses_with_them(bench):
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.race()
    bench.watch()
    trade = manual_trades.open_markets(person := bench.person("first"), bench.agent, ["race-a", "race-b"])
    LOSSES["removed"](bench, person)
    bench.work()
    trade.refresh_from_db()
    assert (trade.status, Order.objects.count()) == ("expired", 0)
