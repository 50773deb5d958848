import pytest

from agents.markets.market import Event
from agents.relations.discovery import discover
from tests.factories import market
from tests.relations.wording import bracket, found_among

RAIN = "This market will resolve according to the rainfall. Exactly between two, the higher bracket wins."
COUNT = "This market will resolve according to the number of launches."


def event(rules, *titles, **fields):
    return [bracket(number, title, rules, **fields) for number, title in enumerate(titles)]


def test_neg_risk_alone_means_at_most_one_winner():
    (relation,) = discover(market(name, neg_risk_group="race") for name in "abc")
    assert (relation.kind, relation.basis, relation.markets) == ("at_most_one", "venue", ("a", "b", "c"))


@pytest.mark.parametrize(
    ("rules", "titles"),
    [
        (RAIN, ("<2", "2-3", ">3")),
        (RAIN, ("<900k", "900k-1.1m", "1.1m+")),
        (RAIN, ("<-1%", "-1% to 1%", "1% or more")),
        (COUNT, ("0", "1-4", "5+")),
        (
            "This market will resolve to the high, in whole degrees.",
            ("9°C or below", "10°C", "11°C or higher"),
        ),
    ],
)
def test_ranges_that_cover_everything_have_a_winner(rules, titles):
    assert found_among(*event(rules, *titles)) == {"exactly_one 0 1 2"}


@pytest.mark.parametrize(
    ("rules", "titles"),
    [
        (RAIN, ("<2", "3-4", ">4")),
        (RAIN, ("2-3", "3-4", ">4")),
        (RAIN, ("<2", "2-3", "3-4")),
        (RAIN, ("0", "1-4", "5+")),
        (RAIN, ("<2", "2+", "No reading")),
        (COUNT, ("<5", ">5")),
        (COUNT, ("0-3", ">4")),
        (f'{RAIN} If no figure is published, it will resolve to "Other".', ("<2", "2-3", ">3")),
    ],
)
def test_a_gap_or_a_way_out_leaves_the_winner_open(rules, titles):
    assert found_among(*event(rules, *titles)) == set()


def test_an_event_that_can_gain_markets_leaves_the_winner_open():
    assert found_among(*event(RAIN, "<2", "2+", event=Event("growing", augmented=True))) == set()


@pytest.mark.parametrize(
    ("proviso", "related"),
    [
        ('Should the gauge break, each bracket settles as "No".', False),
        ("Unless a reading is made, nobody is paid.", False),
        ("A dry month means that all ranges lose.", False),
        ("If the gauge breaks, the airport's will be used.", True),
    ],
)
def test_a_proviso_must_still_end_in_a_figure(proviso, related):
    assert bool(found_among(*event(f"{RAIN} {proviso}", "<2", "2-3", ">3"))) is related


def test_a_fallback_to_one_of_the_brackets_leaves_a_winner():
    rules = f"{RAIN} If no figure is published, it will resolve to the lowest bracket."
    assert found_among(*event(rules, "<2", "2-3", ">3")) == {"exactly_one 0 1 2"}


@pytest.mark.parametrize(
    ("listed", "related"),
    [(("No reading",), True), ((), False), (("No rain",), False), (("No reading", "Hail"), False)],
)
def test_a_way_out_that_has_its_own_market_leaves_a_winner(listed, related):
    rules = f'{RAIN} If the gauge breaks, it will resolve to "No reading".'
    assert bool(found_among(*event(rules, "<2", "2+", *listed))) is related


@pytest.mark.parametrize(
    ("rules", "related"),
    [
        (f"{COUNT} A launch counts after 5 minutes.", True),
        ("This market will resolve according to the number of minutes of applause.", False),
    ],
)
def test_only_what_is_counted_decides_whether_it_is_a_whole_number(rules, related):
    assert bool(found_among(*event(rules, "<5", "5-9", "10+"))) is related


def side_bet(titles, cancelled="Draw"):
    rules = (
        'If both teams hit the same number of sixes, the market will resolve to "Draw". '
        f'If the match is canceled, the market will resolve "{cancelled}".'
    )
    return event(rules, *titles, sports_type="cricket_most_sixes")


def test_a_draw_that_takes_every_other_case_completes_a_side_bet():
    assert found_among(*side_bet(("ALD", "Draw", "BIR"))) == {"exactly_one 0 1 2"}
    assert found_among(*side_bet(("ALD", "Draw"))) == set()
    assert found_among(*side_bet(("ALD", "Draw", "BIR"), cancelled="No")) == set()
