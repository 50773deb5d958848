from agents.models import Drill
from tests.dashboard.reading import text_of
from tests.panel.ladders import ladder, reworded
from tests.research.test_not_compared import list_champion_and_continent
from tests.research.test_reviews import list_ladder, with_odd_source

DRILL = {"mode": "workflow", "secrets": "rules", "games": 2, "seats": 5, "spies": 2}


def test_a_siblings_odd_rules_are_in_the_review_and_not_on_the_card(admin, bench):
    list_ladder(bench, with_odd_source(ladder(), "5"))
    [trade] = bench.cycle()
    card = text_of(admin.get("/"))
    assert ("No odd rules." in card, "Unsound" in card, "Backwater" in card) == (True, False, False)
    assert "Unsound" in text_of(admin.get("/reviews/"))
    page = text_of(admin.get(f"/reviews/{trade.reviews.get().pk}/"))
    for words in ("Fir Out in round 1", "My terms agree with Alder's.", "Alder → Fir", "Its suspicions"):
        assert words in page


def test_the_card_quotes_the_odd_words_of_its_own_market_and_none_of_the_talk(admin, bench):
    list_ladder(bench, reworded(ladder(), "January 5", "February 9", "2"))
    bench.cycle()
    card = text_of(admin.get("/"))
    assert "It says February 9, 2026 where another says “January 5, 2026”." in card
    assert "Alder" not in card


def test_the_card_says_when_nothing_was_compared(admin, bench):
    list_champion_and_continent(bench)
    [trade] = bench.cycle()
    assert "Not compared The panel found no term to compare." in text_of(admin.get("/"))
    assert "state no term" in text_of(admin.get(f"/reviews/{trade.reviews.get().pk}/"))


def test_a_drill_is_started_and_scored_and_touches_no_relation(admin, bench):
    list_ladder(bench, ladder())
    bench.watch()
    address = admin.post(f"/agents/{bench.agent.pk}/drill/", DRILL)["HX-Redirect"]
    assert "The others won0 / 0" in text_of(admin.get(address))
    assert "It has not begun." in text_of(admin.get(f"/reviews/{Drill.objects.get().games.first().pk}/"))
    bench.work()
    assert "The others won2 / 2" in text_of(admin.get(address))
    assert "2 of 2 played" in text_of(admin.get("/drills/"))
    assert not bench.stored.relations.exclude(suspension="").exists()


def test_a_drill_that_cannot_be_played_says_why(admin, bench):
    address = f"/agents/{bench.agent.pk}/drill/"
    assert "outnumbered" in text_of(admin.post(address, DRILL | {"spies": 3}))
    assert "No model is configured" in text_of(admin.post(address, DRILL | {"mode": "agent"}))
    assert "No family has 5 markets" in text_of(admin.post(address, DRILL))
    assert "Games: Enter a whole number" in text_of(admin.post(address, DRILL | {"games": "many"}))


def test_a_stopped_drill_finishes_only_the_game_that_is_on(admin, bench):
    address = admin.post(f"/agents/{bench.agent.pk}/drill/", DRILL | {"secrets": "words"})["HX-Redirect"]
    admin.post(f"{address}stop/")
    bench.work()
    assert "The others won1 / 1" in text_of(admin.get(address))
