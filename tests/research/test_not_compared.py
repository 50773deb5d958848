from agents.marketdata import confirmation
from agents.models import AgentEvent
from tests.relations.readers.test_stages import entry, origin
from tests.research.test_reviews import go_auto


def list_champion_and_continent(bench):
    """No term of theirs can be compared, and the team is bid above its continent."""
    markets = entry("Spain", "win the 2026 World Cup", who="Spain"), origin("Europe")
    for each, prices in zip(markets, (("0.42", "0.44"), ("0.38", "0.40")), strict=True):
        bench.feed.markets[each.id] = each
        bench.price(each.id, *prices)
    bench.watch()


def test_a_review_that_compared_nothing_neither_suspends_nor_holds_up_a_verified_relation(bench):
    go_auto(bench)
    list_champion_and_continent(bench)
    confirmation.confirm(bench.admin, bench.stored, bench.stored.relations.get(reader="origins").relation)
    [trade] = bench.cycle()
    assert (trade.reviews.get().verdict, trade.status) == ("not_compared", "filled")
    assert not bench.stored.relations.exclude(suspension="").exists()
    assert not AgentEvent.objects.filter(kind__startswith="review.").exists()
