from dataclasses import replace

import pytest

from agents.errors import DutchbookError
from agents.marketdata import catalogue, confirmation, relations, trust
from agents.markets.market import Outcome, Side
from agents.models import AgentEvent
from agents.relations.relation import Basis, Kind, Relation


def implies(first, second, reader="ladders"):
    return Relation(
        Kind.IMPLIES, (Outcome(first), Outcome(second)), Basis.STRUCTURE, "A rung.", reader=reader
    )


def trusted(bench):
    return {relation.markets for relation in relations.tradable(bench.stored)}


def store(bench):
    catalogue.store(bench.stored, list(bench.feed.markets.values()))


@pytest.fixture
def ladders(bench):
    for name in "abcdef":
        bench.list(name)
    store(bench)
    found = [implies("a", "b"), implies("c", "d"), implies("e", "f", "deadlines")]
    relations.store_discovered(bench.stored, found)
    return found


def test_a_changed_text_suspends_a_relation_until_a_person_confirms_it(bench, ladders):
    bench.change("a", rules="Another source.")
    store(bench)
    relations.store_discovered(bench.stored, ladders)
    assert trusted(bench) == {("c", "d"), ("e", "f")}
    confirmation.confirm(bench.admin, bench.stored, ladders[0])
    assert ("a", "b") in trusted(bench)


def test_a_contradicting_settlement_raises_an_alarm_and_suspends_the_reader(bench, ladders):
    bench.resolve("a", 1)
    bench.resolve("b", 0)
    store(bench)
    relations.store_discovered(bench.stored, [*ladders, implies("d", "e")])
    assert trusted(bench) == {("e", "f")}
    assert AgentEvent.objects.filter(
        level="alarm", message__contains="results contradict this: If “"
    ).exists()

    trust.reinstate(bench.admin, bench.stored.suspended_readers.get())
    assert trusted(bench) == {("c", "d"), ("d", "e"), ("e", "f")}


def test_a_fifty_fifty_settlement_contradicts_nothing(bench, ladders):
    bench.resolve("a", "0.5")
    bench.resolve("b", 0)
    store(bench)
    assert len(trusted(bench)) == 3


def test_a_new_rung_does_not_slip_past_a_persons_distrust(bench, ladders):
    trust.distrust(bench.admin, bench.stored.relations.get(key=ladders[0].key))
    relations.store_discovered(bench.stored, [implies("a", "e"), implies("e", "b"), implies("c", "d")])
    assert trusted(bench) == {("c", "d")}


def test_a_persons_relation_is_traded_and_outlives_discovery(bench):
    bench.list("nominated", "0.28", "0.30")
    bench.list("elected", "0.40", "0.42")
    assert bench.cycle() == []
    confirmation.confirm(bench.admin, bench.stored, implies("elected", "nominated", reader=""))
    assert bench.cycle()[0].expected_profit == 10


def test_an_impossible_set_of_relations_is_refused(bench, ladders):
    same = Relation(Kind.EQUIVALENT, (Outcome("a"), Outcome("c")), reason="The same.")
    confirmation.confirm(bench.admin, bench.stored, same)
    with pytest.raises(DutchbookError):
        confirmation.confirm(
            bench.admin, bench.stored, replace(same, outcomes=(Outcome("a"), Outcome("c", Side.NO)))
        )
    assert len(trusted(bench)) == 4


def test_a_relation_on_an_unknown_market_is_refused(bench, ladders):
    with pytest.raises(DutchbookError, match="has no market z"):
        confirmation.confirm(bench.admin, bench.stored, implies("a", "z"))


def test_distrusting_a_set_reaches_the_one_that_it_replaced_and_so_does_confirming_it(bench):
    bench.race()
    bench.watch()
    bench.list("race-c", event="race", neg_risk_group="race")
    bench.watch()
    row = bench.stored.relations.get(current=True)
    trust.distrust(bench.admin, row)
    assert [each.trusted for each in bench.stored.relations.all()] == [False, False]
    confirmation.confirm(bench.admin, bench.stored, row.relation)
    assert [each.trusted for each in bench.stored.relations.all()] == [True, True]


def test_a_relation_is_refused_if_it_rules_out_a_market_that_it_does_not_name(bench, ladders):
    rivals = Relation(Kind.AT_MOST_ONE, (Outcome("a"), Outcome("d")), reason="Rivals.")
    confirmation.confirm(bench.admin, bench.stored, rivals)
    with pytest.raises(DutchbookError, match=r"impossible that “Will a happen\?” resolves Yes"):
        confirmation.confirm(bench.admin, bench.stored, implies("b", "c", reader=""))


def test_a_persons_relation_is_suspended_when_one_that_is_found_later_contradicts_it(bench):
    bench.list("race-a", "0.40", "0.42", event="race")
    bench.list("race-b", "0.48", "0.50", event="race")
    bench.watch()
    row = confirmation.confirm(bench.admin, bench.stored, implies("race-a", "race-b", reader=""))
    bench.race(bid="0.45", ask="0.47")
    assert bench.cycle() == []
    row.refresh_from_db()
    assert "impossible that “Will race-a happen?” resolves Yes" in row.suspension
    assert AgentEvent.objects.filter(level="alarm", kind="relation.suspended").count() == 1
