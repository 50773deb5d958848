import pytest

from tests.relations.wording import at, bracket, found_among, yes_if

PRICE = "the official CME settlement price for the Active Month of {} futures"
LAST = f"{PRICE.format('Tin')} on the final trading day of June 2026"
RANGE = bracket(
    "range", "$60-$70", f"This market will resolve according to {LAST}.", "Will Tin settle at {} in June?"
)


def hit(
    side, level, window="by the final trading day of June 2026", metal="Tin", asked="by end of June", **fields
):
    test = "above" if side == "HIGH" else "below"
    condition = f"on any trading day, {PRICE.format(metal)} is equal to or {test} the listed price {window}"
    question = f"Will {metal} hit ({side}) ${level} {asked}?"
    return yes_if(f"{side}{level}", question, condition, event="hit", **fields)


def test_a_last_settlement_has_hit_the_levels_on_both_sides_of_it():
    found = found_among(RANGE, hit("HIGH", 60), hit("HIGH", 65), hit("LOW", 70))
    assert found == {"implies range HIGH60", "implies range LOW70", "implies HIGH65 HIGH60"}


def test_a_last_settlement_is_over_a_level_or_has_dipped_to_it():
    question = "Will Tin settle over $60 on the final trading day of June 2026?"
    over = yes_if("over", question, f"{LAST} is higher than the listed price")
    assert found_among(over, hit("HIGH", 60), hit("LOW", 60)) == {
        "implies over HIGH60",
        "at_least_one LOW60 over",
    }


@pytest.mark.parametrize(
    "other",
    [
        hit("HIGH", 60, "by the final trading day of May 2026", asked="by end of May"),
        hit("HIGH", 60, "by June 26, 2026", asked="by June 26"),
        hit("HIGH", 60, "by the final trading day of June 2026 for a week"),
        hit("HIGH", 60, metal="Zinc"),
        hit("HIGH", 60, more="The last session is left out."),
        hit("HIGH", 60, created_at=at("2026-06-30 20:00")),
    ],
)
def test_a_hit_must_look_at_that_very_settlement(other):
    assert found_among(RANGE, other) == set()
