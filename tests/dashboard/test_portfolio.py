from datetime import timedelta

from agents.markets.market import Resolution
from agents.models import Valuation
from agents.platform import events, heartbeats
from agents.portfolio import metrics, positions
from dashboard.charts import equity
from tests.dashboard.reading import terms_on, text_of
from tests.factories import NOW


def test_a_position_shows_its_worth_and_when_its_cash_returns(admin, bench):
    bench.hold()
    admin.post(f"/agents/{bench.agent.pk}/sync/")
    bench.work()
    text = text_of(admin.get("/positions/"))
    assert "Cost$90.00 Guaranteed payout$100.00+$10.00 If closed now$98.00" in text
    assert "When cash comes back Apr 10, 2026$100.00" in text


def test_days_and_times_are_those_of_the_viewer(admin, bench):
    bench.hold()
    admin.cookies["dutchbook_zone"] = "Pacific/Kiritimati"
    assert "When cash comes back Apr 11, 2026" in text_of(admin.get("/positions/"))
    assert "Mar 12, 02:00:00" in text_of(admin.get("/overview/"))
    admin.cookies["dutchbook_zone"] = "Nowhere/Special"
    assert "Mar 11, 12:00:00" in text_of(admin.get("/overview/"))


def test_closing_shows_the_price_and_waits_for_approval(admin, bench):
    position = bench.hold()
    page = admin.get(admin.post(f"/positions/{position.pk}/close/")["HX-Redirect"])
    assert "after fees\N{MINUS SIGN}$2.00 Selling brings$98.00 Holding is worth$100.00" in text_of(page)
    admin.post("/inbox/approve/", {"terms": terms_on(page)})
    bench.work()
    assert "Nothing is held" in text_of(admin.get("/positions/"))


def test_part_of_a_position_is_closed(admin, bench):
    position = bench.hold()
    address = f"/positions/{position.pk}/close/"
    for wrong in ("0", "101", "half"):
        assert admin.post(address, {"percent": wrong}).status_code == 409
    page = admin.get(admin.post(address, {"percent": "40"})["HX-Redirect"])
    assert "Close 40.0% Event race" in text_of(page)
    assert "Selling brings$39.20 Holding is worth$40.00" in text_of(page)
    admin.post("/inbox/approve/", {"terms": terms_on(page)})
    bench.work()
    assert "Cost$54.00 Guaranteed payout$60.00" in text_of(admin.get("/positions/"))
    assert bench.audit() == []


def test_a_roll_that_only_renews_says_so(admin, bench):
    page = admin.get(admin.post(f"/positions/{bench.hold().pk}/roll/")["HX-Redirect"])
    assert "only renews the position" in text_of(page)


def test_a_dispute_is_shown_on_the_position(admin, bench):
    bench.hold()
    bench.change("race-a", resolution=Resolution.DISPUTED)
    positions.refresh_markets(bench.agent)
    assert "Will race-a happen? Disputed" in text_of(admin.get("/positions/"))


def test_resolved_shares_count_as_redeemable_until_they_are_redeemed(admin, bench):
    position, _ = bench.hold(), bench.hold("other")
    bench.resolve("race-a", 1)
    bench.resolve("race-b", 0)
    positions.refresh_markets(bench.agent)
    text = text_of(admin.get("/overview/"))
    for part in ("value$10,020.00", "traded$9,820.00", "in positions$100.00", "not yet cashed$100.00"):
        assert part in text
    admin.post(f"/positions/{position.pk}/redeem/")
    bench.work()
    assert "Realised+$10.00" in text_of(admin.get("/overview/"))
    assert text_of(admin.post(f"/agents/{bench.agent.pk}/redeem/")) == "Nothing that is held has resolved."


def test_a_process_that_has_stopped_beating_is_called_silent(admin, bench):
    heartbeats.beat("beat")
    bench.wait(seconds=1)
    text = text_of(admin.get("/overview/"))
    assert "WatcherSilent" in text
    assert "BeatSilent" not in text


def test_the_curve_is_thinned_and_starts_from_the_value_that_held_then(bench):
    Valuation.objects.bulk_create(
        Valuation(agent=bench.agent, portfolio_value=n, profit=0, created_at=NOW + timedelta(minutes=n))
        for n in range(1, 2001)
    )
    bench.time += timedelta(days=2)
    points = equity.points_of(bench.agent, NOW + timedelta(minutes=500.5), metrics.of(bench.agent))
    assert 200 < len(points) < 260
    assert [points[0][1], points[-2][1], points[-1][1]] == [500, 2000, 10_000]


def test_only_an_admin_reads_of_changes_to_people_in_the_overview(admin, bench):
    events.record(None, "people.reset", "admin reset the approver.")
    assert "reset the approver" in text_of(admin.get("/overview/"))
    admin.force_login(bench.person("viewer", "viewer"))
    assert "reset the approver" not in text_of(admin.get("/overview/"))
