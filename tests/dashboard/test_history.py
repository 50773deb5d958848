from datetime import timedelta

from asgiref.sync import async_to_sync

from agents.models import Trade
from agents.platform import events
from agents.strategy import hiring
from tests.dashboard.long_history import trade_five_times
from tests.dashboard.reading import text_of


@async_to_sync
async def downloaded(response):
    return b"".join([chunk async for chunk in response.streaming_content]).decode("utf-8-sig")


def test_the_history_lists_and_filters_trades(admin, bench):
    assert "No trades yet" in text_of(admin.get("/history/"))
    trade_five_times(bench)
    assert "Expected$18.00 Slippage$0.00 Fees$0.00 Repairs$0.00 Size$0.00 Actual$18.00" in text_of(
        admin.get("/history/")
    )
    rejected = text_of(admin.get("/history/?status=rejected&kind=open"))
    assert ("Event rejected" in rejected, "Event closed" in rejected) == (True, False)


def test_a_timeline_runs_from_proposal_to_settlement(admin, bench):
    trade_five_times(bench)
    text = text_of(admin.get(f"/history/{Trade.objects.earliest('pk').pk}/"))
    steps = (
        "proposed to open",
        "Approved by admin",
        "Order to buy 100 No at up to 45¢",
        "Matched 100 at 45¢",
    )
    places = [text.index(step) for step in (*steps, "Filled.", "Redeemed 100 shares", "a result of $10.00")]
    assert places == sorted(places)


def test_the_log_pages_back_and_keeps_to_what_the_person_may_see(client, bench):
    other = hiring.hire(bench.admin, "secret")
    events.record(other, "cycle.failed", "Another agent's trouble.")
    for number in range(60):
        events.record(bench.agent, "cycle.failed", f"Trouble {number}.", level=events.Level.WARNING)
    events.record(None, "people.token", "A token was issued.")
    client.force_login(bench.person("viewer", "viewer"))
    newest = client.get("/history/log/")
    older = client.get("/history/log/", {"before": newest.context["older"]})
    both = text_of(newest) + text_of(older)
    assert [both.count(f"Trouble {number}.") for number in range(60)] == [1] * 60
    assert ("Another agent" in both, "A token" in both) == (False, False)
    assert "Nothing matches" in text_of(client.get("/history/log/?level=alarm"))


def test_a_statement_is_of_a_utc_month_wherever_it_is_read(admin, bench):
    trade_five_times(bench)
    bench.time += timedelta(days=30)
    admin.cookies["dutchbook_zone"] = "America/Los_Angeles"
    march = text_of(admin.get("/accounts/?month=2026-03"))
    assert "Statement for March 2026" in march
    assert (
        f"Realised gains$18.00 Realised losses$0.00 Closing balance${bench.agent.capital + 18:,.2f}" in march
    )
    assert admin.get("/accounts/?month=2026-02").status_code == 404


def test_an_export_is_streamed_to_those_who_may_see_the_agent(client, bench):
    bench.hold()
    address = f"/agents/{bench.agent.pk}/exports/fills.csv"
    assert client.get(address)["Location"].startswith("/login/")
    client.force_login(bench.person("outsider", shared=False))
    assert client.get(address).status_code == 404
    client.force_login(bench.person("viewer", "viewer"))
    response = client.get(address, {"month": "2026-03"})
    assert response["Content-Disposition"] == 'attachment; filename="trader-paper-fills-2026-03.csv"'
    assert [line[:10] for line in downloaded(response).splitlines()] == [
        "matched_at",
        "2026-03-11",
        "2026-03-11",
    ]


def test_the_alerts_page_never_shows_an_address(admin, settings):
    assert "The desk has no bot" in text_of(admin.get("/alerts/"))
    settings.ALERT_URLS = ["json://127.0.0.1/secret-token"]
    page = admin.get("/alerts/")
    assert "json://… Nothing has been delivered yet" in text_of(page)
    assert b"secret-token" not in page.content
