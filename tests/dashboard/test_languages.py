import pytest

from agents.models import Agent, AgentEvent
from tests.dashboard.reading import terms_on, text_of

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


def test_what_the_desk_stores_is_english_whoever_caused_it(admin, bench):
    bench.race()
    bench.cycle()
    [terms] = terms_on(admin.get("/"))
    assert "已批准" in text_of(admin.post("/inbox/approve/", {"terms": terms}, headers=CHINESE))
    assert ": approved by" in AgentEvent.objects.get(kind="trade.approved").message
