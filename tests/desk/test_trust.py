from dataclasses import replace

import pytest

from agents.desk.watching import catalogue, relations, trust
from agents.errors import DutchbookError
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
    trust.confirm(bench.admin, bench.stored.relations.get(key=ladders[0].key))
    assert ("a", "b") in trusted(bench)


def test_a_contradicting_settlement_raises_an_alarm_and_suspends_the_reader(bench, ladders):
    bench.resolve("a", 1)
    bench.resolve("b", 0)
    store(bench)
    relations.store_discovered(bench.stored, [*ladders, implies("d", "e")])
    assert trusted(bench) == {("e", "f")}
    assert AgentEvent.objects.filter(level="alarm", message__contains="results of a, b contradict").exists()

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
    relations.add(bench.admin, bench.stored, implies("elected", "nominated", reader=""))
    assert bench.cycle()[0].expected_profit == 10


def test_an_impossible_set_of_relations_is_refused(bench, ladders):
    same = Relation(Kind.EQUIVALENT, (Outcome("a"), Outcome("c")), reason="The same.")
    relations.add(bench.admin, bench.stored, same)
    with pytest.raises(DutchbookError):
        relations.add(
            bench.admin, bench.stored, replace(same, outcomes=(Outcome("a"), Outcome("c", Side.NO)))
        )
    assert len(trusted(bench)) == 4


def test_a_relation_on_an_unknown_market_is_refused(bench, ladders):
    with pytest.raises(DutchbookError, match="has no market z"):
        relations.add(bench.admin, bench.stored, implies("a", "z"))
