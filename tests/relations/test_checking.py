from decimal import Decimal

import pytest

from agents.markets.market import Outcome, Side
from agents.relations.checking import check, contradicted, without_contradicted_templates
from agents.relations.relation import Kind, Relation
from tests.factories import market


def settled(*payouts):
    """Markets "0", "1", ... whose YES paid this much. None is still open."""
    return {
        str(id): market(id, payouts=None if paid is None else (Decimal(paid), 1 - Decimal(paid)))
        for id, paid in enumerate(payouts)
    }


def relation(kind, size=2, **fields):
    return Relation(Kind(kind), tuple(Outcome(str(id)) for id in range(size)), **fields)


@pytest.mark.parametrize(
    ("kind", "payouts", "broken"),
    [
        ("implies", (1, 0), True),
        ("implies", (0, 1), False),
        ("implies", (1, "0.5"), False),
        ("implies", ("0.7", 0), False),
        ("implies", (1, None), False),
        ("equivalent", (0, 1), True),
        ("equivalent", (0, 0), False),
        ("at_most_one", (1, None, 1), True),
        ("at_most_one", (0, 0, 0), False),
        ("at_least_one", (0, 0, 0), True),
        ("at_least_one", (0, 0, None), False),
        ("exactly_one", (0, 0, 0), True),
        ("exactly_one", (1, 1, 0), True),
        ("exactly_one", (0, 1, 0), False),
    ],
)
def test_only_plain_results_contradict_a_relation(kind, payouts, broken):
    assert contradicted(relation(kind, len(payouts)), settled(*payouts)) is broken


def test_a_no_outcome_wins_when_its_market_loses():
    tie = Relation(Kind.IMPLIES, (Outcome("0", Side.NO), Outcome("1")))
    assert contradicted(tie, settled(0, 0))


def test_a_declared_cancellation_is_excused_and_no_other_result_is():
    tie = relation("exactly_one", if_cancelled=(Decimal(0), Decimal(0)))
    assert check([tie], settled(0, 0)).excused == [tie]
    assert not contradicted(tie, settled(0, 0))
    assert contradicted(tie, settled(1, 1))


def test_silence_about_cancellation_excuses_nothing():
    assert contradicted(relation("implies", if_cancelled=(None, Decimal(0))), settled(1, 0))


def test_the_report_counts_only_trusted_relations_that_results_could_test():
    wrong, untrusted = relation("implies"), relation("equivalent", trusted=False)
    open_or_absent = Relation(Kind.IMPLIES, (Outcome("2"), Outcome("9")))
    report = check([wrong, untrusted, open_or_absent, relation("at_most_one")], settled(1, 0, None))
    assert (report.tested, report.contradicted) == (2, [wrong])


@pytest.mark.parametrize(
    ("kind", "payouts", "could"),
    [
        ("implies", (0, 1), 1),
        ("implies", (1, 0), 1),
        ("implies", (0, 0), 0),
        ("implies", (1, 1), 0),
        ("at_most_one", (0, 0), 1),
        ("at_most_one", (0, 1), 0),
        ("at_most_one", (0, 0, 0), 0),
        ("at_least_one", (1, 1, 0), 0),
        ("at_least_one", (0, 1, 0), 1),
        ("exactly_one", (0, 0, None), 0),
        ("equivalent", (0, 0), 1),
    ],
)
def test_a_result_that_fits_either_way_round_could_not_have_contradicted_it(kind, payouts, could):
    report = check([relation(kind, len(payouts), reader="lines")], settled(*payouts))
    assert (report.by_reader["lines"].tested, report.by_reader["lines"].could_contradict) == (1, could)


def test_one_contradiction_takes_verified_from_its_whole_template():
    wrong = relation("implies", template="a")
    others = [Relation(Kind.IMPLIES, (Outcome("7"), Outcome("8")), template=name) for name in "ab"]
    left = without_contradicted_templates([wrong, *others], settled(1, 0))
    assert [each.verified for each in left] == [False, False, True]
