"""Markets, books, fills, statements, exports and reviews, with a token that may only read."""

import pytest

from agents.marketdata import catalogue
from agents.models import Agent, StoredFeed
from tests.factories import market
from tests.panel.ladders import ladder
from tests.portfolio.test_accounts import settle
from tests.research.test_reviews import list_ladder, with_odd_source

pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")


def test_markets_and_books_are_those_of_the_readers_feeds(bench, api_as, api):
    bench.race("räce")
    bench.list("closed", tradable=False)
    bench.watch()
    reader = api_as(bench.person("viewer", "viewer"), "read")
    bench.hire("elsewhere", mode="manual")
    other = StoredFeed.objects.create(key="/tape", kind="recording", created_at=bench.time)
    Agent.objects.filter(name="elsewhere").update(feed=other)
    catalogue.store(other, [market("closed"), market("hidden")])

    assert [row["id"] for row in reader.rows("markets")] == ["closed", "räce-b", "räce-a"]
    for query in ({"search": "RACE"}, {"event": "räce"}, {"market": "räce-a,räce-b,hidden"}):
        assert [row["id"] for row in reader.rows("markets", **query)] == ["räce-b", "räce-a"]
    one = reader.get("markets/räce-a")
    assert (one["outcomes"], one["tick"], one["payouts"]) == (["Yes", "No"], "0.01", None)
    reader.get("markets/hidden", 404)
    assert "Name an agent" in api.get("markets/closed", 400)["detail"]
    assert api.get("markets/closed", agent="elsewhere")["feed"] == "/tape"

    book = reader.get("books/räce-a")
    assert (book["bids"], book["asks"]) == tuple(
        [{"price": price, "size": "100"}] for price in ("0.55", "0.57")
    )
    closed, _, first = reader.rows("books")
    assert (first, closed["bids"], closed["at"]) == (book, [], None)
    bench.feed.down = True
    assert reader.get("books", 503) == {"detail": "The feed is down."}


def test_the_accounts_are_those_of_the_readers_agents(bench, api_as):
    position = bench.hold(fee_rate="0.01")
    settle(bench, "race")
    reader = api_as(bench.person("viewer", "viewer"), "read")
    bench.hire("other", mode="manual")
    stranger = api_as(bench.person("stranger", "viewer"), "read")

    fills = reader.rows("fills", position=position.pk)
    assert [(row["price"], row["fee"], row["cash"]) for row in fills] == [
        ("0.450000", "0.247500", "-45.2475")
    ] * 2
    [statement] = reader.rows("statements", year=2026)
    assert (statement["month"], statement["profit"]) == ("2026-03", "9.505")
    assert reader.rows("statements", month="2026-02") == []
    assert "gains" in [each["name"] for each in reader.get("exports")]

    def gains(who):
        answer = who.client.get("/api/v1/exports/gains/?year=2026", headers={"Accept": "text/csv"})
        assert answer["Content-Type"] == "text/csv; charset=utf-8"
        return b"".join(answer).decode().splitlines()

    assert (len(gains(reader)), len(gains(stranger)), stranger.rows("fills")) == (3, 1, [])
    assert [row["agent"] for row in stranger.rows("statements")] == ["other"]
    for path in ("fills", "statements", "exports/gains"):
        stranger.get(path, 404, agent="trader")
    stranger.get(f"fills/{fills[0]['id']}", 404)
    reader.get("exports/nothing", 404)
    for query in ({"yaer": "2026"}, {"year": "last"}):
        reader.get("exports/gains", 400, **query)


def test_reviews_name_the_odd_market(bench, api_as):
    list_ladder(bench, with_odd_source(ladder(), "5"))
    [trade] = bench.cycle()
    reader, outsider = (api_as(bench.person(name, shared=name == "in"), "read") for name in ("in", "out"))
    [review] = reader.rows("reviews", trade=trade.pk, verdict="unsound")
    [finding] = reader.get(f"reviews/{review['id']}")["findings"]
    assert (finding["market"], "Backwater" in finding["differences"][0]) == ("5", True)
    assert reader.rows("reviews", relation=review["relation_ids"][0]) == [review]
    assert outsider.rows("reviews") == []
