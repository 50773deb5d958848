from dataclasses import replace

import pytest

from tests.relations.wording import bracket, found_among, yes_if

EDGE = "A value exactly between two brackets goes to the higher bracket."
CANDLE = (
    'final "Close" price of the Binance 1 minute candle for KLP/USDT at 12:00 ET on the date in the title'
)
CLOSE = "official closing price of Kelp Inc on March 20, 2026"


def above(level, figure=CANDLE, day="March 20", more=""):
    condition = f"the {figure} is higher than the listed price"
    return yes_if(f">{level}", f"Will it be above ${level} on {day}?", condition, more, title=str(level))


def price_range(title, figure=CANDLE, more=""):
    return bracket(title, title, f"This market will resolve according to the {figure}. {EDGE} {more}")


def touch(id, question, field, window, pair="KLP/USDT"):
    side = "greater" if field == "High" else "lower"
    condition = (
        f'any Binance 1 minute candle for {pair} {window} has a final "{field}" price '
        f"equal to or {side} than the listed price"
    )
    return yes_if(id, question, condition, event=id)


def test_a_bracket_that_starts_at_a_strike_does_not_imply_above_it():
    found = found_among(above(60), above(62), price_range("62-64"))
    assert found == {"implies >62 >60", "implies 62-64 >60"}


def test_a_bracket_that_ends_at_a_strike_excludes_above_it():
    assert found_among(above(62), price_range("60-62")) == {"at_most_one 60-62 >62"}


def test_the_top_bracket_takes_its_edge():
    top = replace(price_range(">62"), id="top")
    assert found_among(above(62), top) == {"implies >62 top"}


def test_another_days_candle_is_another_figure():
    assert found_among(above(60, day="March 21"), price_range("62-64")) == set()


def test_unknown_fine_print_keeps_candle_markets_apart():
    assert found_among(above(60, more="An outage voids the candle."), price_range("62-64")) == set()


def test_a_closing_price_relates_brackets_to_thresholds():
    found = found_among(above(60, CLOSE), above(64, CLOSE), price_range("62-64", CLOSE))
    assert found == {"implies >64 >60", "implies 62-64 >60", "at_most_one 62-64 >64"}


def test_another_source_or_an_adjustment_makes_another_figure():
    assert (
        found_among(above(60, CLOSE, more="See https://one.example/k"), price_range("62-64", CLOSE)) == set()
    )
    assert (
        found_among(above(60, CLOSE, more="Splits are adjusted for."), price_range("62-64", CLOSE)) == set()
    )


def test_a_dip_in_one_week_is_a_dip_in_its_month_and_its_year():
    week = touch("week", "Will Kelp dip to $20 March 9-15?", "Low", "during the date range specified")
    month = touch("month", "Will Kelp dip to $25 in March?", "Low", "during the month specified")
    year = touch("year", "Will Kelp dip to $25 in 2026?", "Low", "between January 1 and December 31, 2026")
    other = touch("other", "Will Kelp dip to $30 in March?", "Low", "during the month specified", "KLP/USDC")
    assert found_among(week, month, year, other) == {"implies week month", "implies month year"}


def test_a_close_inside_a_window_bounds_its_high_and_its_low():
    high = touch("high", "Will Kelp reach $60 in March?", "High", "during the month specified")
    low = touch("low", "Will Kelp dip to $60 in March?", "Low", "during the month specified")
    april = touch("april", "Will Kelp reach $60 in April?", "High", "during the month specified")
    assert found_among(above(60), high, low, april) == {"implies >60 high", "at_least_one >60 low"}


@pytest.mark.parametrize(
    ("low", "high", "related"),
    [
        ("tin be above $40", "zinc be above $50", False),
        ("tin be above €40", "tin be above $50", False),
        ("the sea be above 40°C", "the sea be above 50°F", False),
        ("tin be above $40", "tin close over $50", True),
    ],
)
def test_a_figure_takes_its_subject_and_unit_from_the_question_too(low, high, related):
    condition = "the official reading on March 20, 2026 is higher than the listed value"
    markets = (yes_if(text, f"Will {text} on March 20?", condition, event=text) for text in (low, high))
    assert bool(found_among(*markets)) is related


@pytest.mark.parametrize(
    ("written", "instead", "related"),
    [
        ("during the", "on a Monday during the", False),
        ("listed price", "listed price and Kelp is listed in Tokyo", False),
        ('"No".', '"No". The resolution source is the Binance perpetual contract.', False),
        ('"No".', '"No". The resolution source is https://www.binance.us/en/trade.', False),
        ('"No".', '"No". The resolution source is Binance spot.', True),
    ],
)
def test_a_further_condition_or_another_contract_is_another_candle(written, instead, related):
    low, high = (
        touch(n, f"Will Kelp reach ${n} in March?", "High", "during the month specified")
        for n in ("50", "60")
    )
    assert bool(found_among(replace(low, rules=low.rules.replace(written, instead)), high)) is related
