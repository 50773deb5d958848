import re

from agents.marketdata import catalogue
from agents.markets.market import Event
from agents.models import StoredMarket
from agents.models.folding import fold
from tests.dashboard.reading import text_of
from tests.factories import market

TITLE = "Atlético v Bodø/Glimt: who\u2019s #1?"


def found(client, text):
    """The links of the results, without the agent's part."""
    results = client.get("/search/", {"q": text}).text.partition("<main")[2]
    return re.findall(r'class="plain[^"]*" href="/a/\d+/([^"]*)"', results)


def propose(bench):
    event = Event("77", slug="atletico-bodo", title=TITLE)
    for id, name in (("5001", "Şahin"), ("5002", "Weiß")):
        bench.list(id, "0.55", "0.57", question=f"Will {name} top $1,000?", event=event, neg_risk_group="77")
    bench.list("other", "0.4", "0.5")
    return bench.cycle()[0]


def test_trades_events_and_markets_are_found_by_title_id_or_address(admin, bench):
    trade = bench.approve(propose(bench))
    deal, event = f"history/{trade.pk}/", "markets/?event=77"
    first, second = (f"relations/group/?market={id}" for id in ("5001", "5002"))
    for text in ("atletico", "BODO ATLÉTICO", "atle\u0301tico who's", "glimt #1"):
        assert found(admin, text) == [deal, event, second, first], text
    for text in ("77", "atletico-bodo", "https://polymarket.com/event/Atletico-Bodo?tid=5"):
        assert found(admin, text) == [deal, event, first, second], text
    for text in ("#5001", "polymarket.com/event/atletico-bodo/market-5001/"):
        assert found(admin, text) == [deal, event, first], text
    assert found(admin, "sahin 1000") == [first]
    assert found(admin, "weiss") == [second]
    assert found(admin, f"#{trade.pk}")[0] == deal
    assert found(admin, trade.orders.first().hash) == [deal]
    for text in ("", "#", "%", "_", "\\", "nowhere", "9" * 40, "http://[", "a\0", "x" * 301):
        assert found(admin, text) == [], text

    assert "2 found" in text_of(admin.get(f"/{event}"))
    for page in ("history", "opportunities", "markets", "relations"):
        assert "Nothing matches" not in text_of(admin.get(f"/{page}/", {"q": "#atletico"})), page
    for text in (f"#{trade.pk}", "https://polymarket.com/event/atletico-bodo"):
        assert "Atlético" in text_of(admin.get("/history/", {"q": text}))


def test_a_search_shows_nothing_of_an_agent_that_is_not_shared(client, bench):
    trade = bench.approve(propose(bench))
    bench.hire("shared", mode="manual")
    client.force_login(bench.person("viewer", "viewer"))
    for text in (f"#{trade.pk}", trade.orders.first().hash, "atletico", "5001"):
        assert f"history/{trade.pk}/" not in found(client, text)


def test_the_database_folds_text_as_python_does_and_takes_the_longest(bench):
    text = "ÀÉÎÕÜ Çñ ØøŁłĐđ İ\u0131 ßÆæŒœ \u201cit\u2019s\u201d 1,000\u20132 ﬁ 中文"
    assert fold(text) == "aeiou cn oolldd ii ssaeaeoeoe its 1000-2 fi 中文"
    wide = "".join(chr(0x20000 + n * 7919 % 40000) for n in range(1000))
    long = market("long", wide, slug=wide, event=Event("e", slug=wide[::-1], title=wide[::-1]))
    catalogue.store(bench.stored, [market("short", text), long])
    assert StoredMarket.objects.get(question__folded=fold(text)).venue_id == "short"
