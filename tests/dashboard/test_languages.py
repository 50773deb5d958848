import pytest
from django.utils.translation import trans_real

from agents.messages import in_english
from agents.messages.safety import Unsafe
from agents.models import Agent, AgentEvent, Trade
from agents.platform import events
from tests.dashboard.reading import terms_on, text_of
from tests.dashboard.test_history import downloaded

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}


@pytest.mark.parametrize(("asked", "heading"), [("zh-CN", "登录"), ("zh", "登录"), ("fr", "Log in")])
def test_the_browser_chooses_the_language(client, bench, asked, heading):
    assert f"<h1>{heading}</h1>" in client.get("/login/", headers={"Accept-Language": asked}).content.decode()


def test_the_switch_overrides_the_browser(admin):
    admin.cookies["dutchbook_language"] = "en"
    assert "Nothing waits for you" in text_of(admin.get("/", headers=CHINESE))


def test_a_page_tells_its_socket_the_language(admin):
    assert "language=zh-hans" in admin.get("/", headers=CHINESE).content.decode()


def test_labels_are_translated_and_counts_keep_their_commas(admin, bench):
    Agent.objects.update(cycles=12_345, mode=Agent.Mode.MANUAL)
    page = admin.get("/agent/", headers=CHINESE).content.decode()
    assert "<dd>手动</dd>" in page
    assert "<dd>12,345</dd>" in page


def test_what_a_chinese_reader_caused_still_reads_in_english(admin, bench):
    bench.race()
    bench.cycle()
    [terms] = terms_on(admin.get("/"))
    assert "已批准" in text_of(admin.post("/inbox/approve/", {"terms": terms}, headers=CHINESE))
    assert ": approved by" in in_english(AgentEvent.objects.get(kind="trade.approved").message)


@pytest.fixture
def stale_book(bench, monkeypatch):
    """An event and a trade's reason, with a translation that does not depend on the catalogue."""
    catalogue = trans_real.translation("zh-hans")._catalog._catalogs[0]
    monkeypatch.setitem(catalogue, Unsafe.STALE_BOOK.value, "“{question}”的订单簿已过时。")
    reason = Unsafe.STALE_BOOK(question="Rain?")
    bench.hold()
    Trade.objects.update(status_reason=reason)
    events.record(bench.agent, "trade.failed", reason)


def test_pages_word_a_reason_for_the_reader_and_programs_get_english(admin, bench, stale_book):
    assert "“Rain?”的订单簿已过时。" in text_of(admin.get("/history/log/", headers=CHINESE))
    [trade] = admin.get("/api/v1/trades/", headers=CHINESE).json()["results"]
    assert trade["status_reason"] == 'The book of "Rain?" is stale.'
    export = admin.get(f"/agents/{bench.agent.pk}/exports/trades.csv", headers=CHINESE)
    assert "is stale." in downloaded(export)


def test_the_log_is_searched_by_what_it_says_and_not_by_how_it_is_stored(admin, stale_book):
    def finds(words):
        return "已过时。" in text_of(admin.get("/history/log/", {"q": words}, headers=CHINESE))

    assert all(map(finds, ("STALE rain", '"Rain?"', "订单簿 rain")))
    assert not any(map(finds, ("values", "question", "unsafe", "订单簿 snow")))
