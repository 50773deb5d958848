"""A relation is verified only when every word of its markets is known."""

from dataclasses import replace

import pytest

from agents.markets.market import Event
from agents.relations.discovery import Discovery, discover
from tests.factories import market
from tests.relations.wording import at, bracket, yes_if

SOURCE = "The resolution source is the official website of Acme."
TOUCH = "the Acme share price is above the listed price at any point between March 1, 2026 and {}, 2026"
CLOSE = "the official closing price for Acme on May 8, 2026"
CANDLE = "the Kestrel 1 minute candle for OTR/USDT at 12:00 ET on the date in the title"


def rungs(more=SOURCE, levels=("$30", "$20"), days=("June 30", "June 30")):
    return [
        yes_if(
            str(number),
            f"Will Acme reach {level} by {day}?",
            TOUCH.format(day),
            more,
            title=level,
            event="acme",
            created_at=at("2026-03-01"),
        )
        for number, (level, day) in enumerate(zip(levels, days, strict=True))
    ]


def closes(question, condition, more=""):
    return [
        yes_if(level, question.format(level), condition, more, event="acme", created_at=at("2026-05-01"))
        for level in ("30", "20")
    ]


def launches():
    return [
        yes_if(
            day,
            f"Will Acme launch a token by {day}?",
            f"Acme launches a token by {day}, 2026, 11:59 PM ET",
            f"Announcements do not count. {SOURCE}",
            event="acme",
            created_at=at("2026-03-01"),
        )
        for day in ("June 30", "July 31")
    ]


LADDERS = {
    "thresholds": rungs(),
    "figures": closes("Will Acme close above ${} on May 8?", f"{CLOSE} is above the listed price", SOURCE),
    "candles": closes(
        "Will Otter be above ${} on May 8?", f'{CANDLE} has a final "Close" price above the listed price'
    ),
    "deadlines": launches(),
}


def only(markets):
    [relation] = discover(markets)
    return relation


@pytest.mark.parametrize("reader", LADDERS)
def test_known_wording_is_verified(reader):
    relation = only(LADDERS[reader])
    assert (relation.reader, relation.unread, relation.verified) == (reader, (), True)


@pytest.mark.parametrize("reader", LADDERS)
@pytest.mark.parametrize("field", ["question", "rules"])
@pytest.mark.parametrize("words", ["briefly", "Unless Overshot", "(weekdays)", "否"])
def test_no_place_in_a_known_sentence_swallows_other_words_though_both_markets_have_them(
    reader, field, words
):
    def with_words(each, position):
        parts = getattr(each, field).split(" ")
        return replace(each, **{field: " ".join([*parts[:position], words, *parts[position:]])})

    for position in range(len(getattr(LADDERS[reader][0], field).split(" ")) + 1):
        changed = [with_words(each, position) for each in LADDERS[reader]]
        assert not any(relation.verified for relation in discover(changed)), getattr(changed[0], field)


def test_a_shared_sentence_is_not_harmless_for_being_shared():
    relation = only(rungs("The jury has the last word."))
    assert not relation.verified
    assert {(each.market, each.text) for each in relation.unread} == {
        ("0", "the jury has the last word"),
        ("1", "the jury has the last word"),
    }


@pytest.mark.parametrize(
    "change",
    [{"title": "$20.50"}, {"title": "€20"}, {"title": "↓ $20"}, {"resolution_source": "A coin toss"}],
)
def test_the_short_name_and_the_source_must_bear_out_the_question(change):
    first, second = rungs()
    changed = replace(first, resolution_source=change.get("resolution_source", "")), replace(second, **change)
    assert not any(relation.verified for relation in discover(changed))


def test_a_known_sentence_that_picks_the_figure_must_be_in_every_market():
    first, second = LADDERS["figures"]
    stand_in = (
        "If no settlement price is published for that session, the market"
        " will use the most recent official price."
    )
    relation = only([first, replace(second, rules=f"{second.rules} {stand_in}")])
    assert [each.market for each in relation.unread] == [second.id]


def test_a_new_sentence_is_noticed_though_the_reading_stays_the_same():
    watcher, (first, second) = Discovery(), LADDERS["candles"]
    assert watcher.relations([first, second])[0].verified
    reworded = replace(second, rules=f"{second.rules} Prices from other exchanges overrule it.")
    assert not watcher.relations([first, reworded])[0].verified


def test_a_template_ignores_levels_but_not_unread_numbers_or_the_kind_of_ladder():
    odd = "The 3-day figure decides."
    template = only(rungs(odd)).template
    assert only(rungs(odd, levels=("$90", "$70"))).template == template
    assert only(rungs(odd.replace("3", "5"))).template != template
    assert only(rungs(odd, levels=("$30", "$30"), days=("June 30", "July 31"))).template != template


@pytest.mark.parametrize(
    "sentence",
    ["Only the highest level reached will pay.", "Once one is hit, the lower rungs resolve to No."],
)
def test_rungs_that_decide_each_other_are_not_related(sentence):
    assert discover(rungs(sentence)) == []


def test_levels_in_two_currencies_are_not_related():
    assert discover(rungs(levels=("€30", "£20"))) == []


def test_figures_that_the_fine_print_picks_out_differently_are_not_related():
    def found(choice):
        name = "the attendance at the 2026 Marn Fair"
        rules = f"This market will resolve according to {name}.\n\nOnly the first day counts."
        question = "Will attendance at the 2026 Marn Fair be {}?"
        above = yes_if("2", question.format("above 400"), f"{name} is above the listed number", choice)
        return discover([bracket("1", "500-600", rules, question), above])

    assert found("Only the first day counts.")
    assert not found("Both days are counted.")


def test_one_wording_that_points_outside_itself_is_no_duplicate_under_another_event_title():
    def found(*titles):
        rules = 'This market will resolve to "Yes" if the sitting mayor wins the 2026 election.'
        return discover(
            market(str(id), "Will the mayor win?", rules=rules, event=Event(str(id), title=title))
            for id, title in enumerate(titles)
        )

    assert found("Marn mayor", "Marn mayor")
    assert not found("Marn mayor", "Orlan mayor")
