from decimal import Decimal

from agents.arbitrage.basket import Leg
from agents.markets.market import Side
from dashboard import wording
from dashboard.charts import depth
from tests.dashboard.reading import text_of
from tests.factories import book, market


def test_the_proof_names_each_outcome_and_what_it_pays(admin, bench):
    bench.race()
    text = text_of(admin.get(f"/inbox/{bench.cycle()[0].pk}/"))
    assert "Will race-a happen? Yes $100.00 +$10.00" in text
    assert "Will race-b happen? Yes $100.00 +$10.00" in text
    assert "None of these happens $200.00 +$110.00" in text
    assert "Profit is $10.00; the rule asks for $0.10.Passed" in text


def test_each_leg_is_shown_on_its_book_as_that_is_now(admin, bench):
    bench.race()
    [trade] = bench.cycle()
    bench.price("race-a", {"0.55": 30, "0.50": 500}, "0.57")
    text = text_of(admin.get(f"/inbox/{trade.pk}/books/"))
    assert "Buy 100 No, limit 45¢: $45.00, fee $0.00 Best 45¢ 30 within the limit" in text


def test_a_failed_read_is_never_drawn_as_a_book(admin, bench):
    bench.race()
    [trade] = bench.cycle()
    bench.feed.down = True
    text = text_of(admin.get(f"/inbox/{trade.pk}/books/"))
    assert "The feed is down." in text
    assert "empty" not in text


def test_a_sale_is_drawn_on_the_bids():
    leg = Leg("1", Side.YES, Decimal(100), Decimal("0.40"), Decimal(41), Decimal(0))
    drawn = depth.draw(book(1, {"0.42": 50, "0.40": 70, "0.30": 900}, "0.9"), leg, is_buy=False)
    assert (drawn.best, drawn.within_limit) == (Decimal("0.42"), 120)


def differences(*rules):
    texts = wording.compare([market(number, rules=text) for number, text in enumerate(rules)])
    return [[words.strip() for words, differs in text.runs if differs] for text in texts]


def test_words_that_differ_are_marked_in_both_texts():
    assert differences("It closes at noon today.", "It closes at midnight today.") == [["noon"], ["midnight"]]


def test_a_clause_that_one_text_lacks_leaves_a_mark_there():
    rules = [
        "Goals count, but not own goals.",
        "Goals count, but not goals.",
        "Goals count, but not own goals.",
    ]
    assert differences(*rules) == [["own"], ["‸"]]


def test_markets_with_the_same_rules_share_one_unmarked_text():
    assert differences("The same.", "The same.") == [[]]
