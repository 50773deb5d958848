import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command

from agents.execution import decisions
from agents.markets.market import Event
from agents.models import Opportunity, StoredFeed, Trade
from agents.strategy import manual_trades, resizing
from tests.dashboard.mishaps import fail_a_leg, lose_an_order
from tests.dashboard.reading import terms_on, text_of


@pytest.fixture
def trade(bench):
    bench.race()
    return bench.cycle()[0]


def status_of(trade):
    return Trade.objects.get(pk=trade.pk).status


def test_a_close_into_thin_books_says_so_on_its_card(admin, bench):
    position = bench.hold()
    # Whichever leg is sold first costs 95¢ a share to buy back.
    bench.price("race-a", "0.05", "0.40")
    bench.price("race-b", "0.05", "0.57")
    admin.post(f"/positions/{position.pk}/close/")
    assert "The books are thin" in text_of(admin.get("/"))


def test_a_card_shows_all_that_a_decision_needs(admin, trade):
    text = text_of(admin.get("/"))
    assert "Simulated prices Paper funds" in text
    assert "Net edge+$9.44 Cash needed$90.00 Comes backApr 10, 2026" in text
    assert "Such windows lastToo few seen Annualised135%" in text
    assert "Will race-a happen? Buy 100 No at 45¢ · sent first" in text
    assert "Will race-b happen? Buy 100 No at 45¢ · sent last" in text
    assert "polymarket.com" not in admin.get("/").text
    assert "Worst-case profit$10.00 Cost of cash\N{MINUS SIGN}$0.30" in text
    assert "Leg risk $2.00 \N{MULTIPLICATION SIGN} 12.8%\N{MINUS SIGN}$0.26" in text
    assert "Its 2 legs pay at least $100.00, because at most one of these outcomes can happen." in text
    assert "That rests on the venue's own contracts." in text
    assert "If a leg fails Lose about $2.00" in text
    assert "Approving allows up to $92.00 for at least $8.00 of profit" in text


def test_each_leg_has_its_full_question_its_limit_and_its_page_at_polymarket(admin, bench):
    for name, question in {"win": "Will the Otters win?", "cup": "Will the Otters lift the cup?"}.items():
        words = {"question": question, "title": "Otters", "slug": f"otters/{name}"}
        event = Event("race", slug="rowing")
        bench.list(name, {"0.56": 50, "0.55": 50}, "0.57", event=event, neg_risk_group="race", **words)
    bench.cycle()
    StoredFeed.objects.update(kind="polymarket")
    Trade.objects.update(batching="together")
    page = admin.get("/")
    assert "Will the Otters lift the cup? ↗ Buy 100 No at 45¢ · sent together" in text_of(page)
    assert 'href="https://polymarket.com/event/rowing/otters%2Fwin"' in page.text


def test_a_card_says_how_long_opportunities_like_it_have_lasted(admin, bench, trade):
    def end(seconds, reader):
        like = Opportunity.objects.first()
        like.best["relations"][0]["reader"], like.pk = reader, None
        like.closed_at = like.last_seen_at = like.first_seen_at + timedelta(seconds=seconds)
        like.save()

    for seconds in (2, 4, 6, 900):
        end(seconds, "")
        end(3600, "deadlines")
    assert "Too few opportunities like it have ended" in text_of(admin.get(f"/inbox/{trade.pk}/"))
    end(30, "")
    page = text_of(admin.get(f"/inbox/{trade.pk}/"))
    assert "Such windows lastAbout 6 s" in page
    assert "Half of the last 5 opportunities like it were gone within 6 s." in page


def test_a_canceled_card_brings_no_cool_down(admin, bench, trade):
    assert f"/inbox/{trade.pk}/cancel/" in admin.get("/").text
    admin.post(f"/inbox/{trade.pk}/cancel/")
    [again] = bench.cycle()
    call_command("trades", "cancel", again.pk)
    assert (status_of(trade), status_of(again), len(bench.cycle())) == ("canceled", "canceled", 1)


def test_a_sure_profit_is_never_rounded_up(admin, bench, capsys):
    bench.race(fee_rate="0.0132")
    [trade] = bench.cycle()
    assert trade.expected_profit == Decimal("9.3466")
    call_command("trades", "list")
    shown = [capsys.readouterr().out, text_of(admin.get("/")), text_of(admin.get(f"/inbox/{trade.pk}/"))]
    bench.approve(trade)
    for text in (*shown, text_of(admin.get("/positions/"))):
        assert "$9.34" in text
        assert "$9.35" not in text


def test_a_card_warns_of_a_loss_if_the_event_is_cancelled(admin, trade):
    Trade.objects.update(quote=trade.quote | {"cancelled_payout": "50"})
    assert "As bad as \N{MINUS SIGN}$40.00" in text_of(admin.get("/"))


def test_a_card_says_when_its_opportunity_has_gone(admin, bench, trade):
    assert "Prices have moved" not in text_of(admin.get("/"))
    bench.race(bid="0.49", ask="0.51")
    bench.watch()
    assert "Prices have moved" in text_of(admin.get("/"))


def test_approving_fills_the_trade_and_empties_the_inbox(admin, bench, trade):
    assert text_of(admin.post("/inbox/approve/", {"terms": terms_on(admin.get("/"))})) == "Approved 1 trade."
    bench.work()
    assert status_of(trade) == "filled"
    assert "Nothing waits for you" in text_of(admin.get("/"))


def test_terms_that_changed_after_the_card_was_drawn_are_not_approved(admin, bench, trade):
    seen = terms_on(admin.get("/"))
    resizing.resize(bench.person("colleague"), trade, Decimal(45))
    response = admin.post("/inbox/approve/", {"terms": seen})
    assert (response.status_code, status_of(trade)) == (409, "pending")
    assert "have changed since you saw them" in text_of(response)


@pytest.mark.parametrize("terms", ["{}", "{}:", "{}:x", ""])
def test_an_approval_that_names_no_version_is_refused(admin, trade, terms):
    response = admin.post("/inbox/approve/", {"terms": terms.format(trade.pk)})
    assert (response.status_code, status_of(trade)) == (409, "pending")


def test_a_smaller_size_is_shown_before_it_is_approved(admin, bench, trade):
    admin.post(f"/inbox/{trade.pk}/resize/", {"max_cost": "45"})
    page = admin.get("/")
    assert status_of(trade) == "pending"
    assert "Cash needed$45.00" in text_of(page)
    admin.post("/inbox/approve/", {"terms": terms_on(page)})
    bench.work()
    assert bench.cash["invested"] == 45


@pytest.mark.parametrize("amount", ["", "lots", "NaN", "1e999999", "4,5"])
def test_a_size_that_is_not_an_amount_is_named(admin, trade, amount):
    assert "is not an amount" in text_of(admin.post(f"/inbox/{trade.pk}/resize/", {"max_cost": amount}))


def test_one_refusal_does_not_hold_up_the_rest_of_a_bulk_approval(admin, bench, trade):
    bench.race("other")
    [other] = bench.cycle()
    seen = terms_on(admin.get("/"))
    decisions.reject(bench.admin, trade)
    text = text_of(admin.post("/inbox/approve/", {"terms": seen}))
    assert text.startswith(f"Approved 1 trade. {trade} is no longer pending")
    assert status_of(other) == "approved"


def test_a_large_trade_says_who_has_approved_it(admin, bench):
    bench.rule(two_person_amount=50)
    bench.race()
    bench.cycle()
    assert "second person" in text_of(admin.post("/inbox/approve/", {"terms": terms_on(admin.get("/"))}))
    assert "Approved by admin. It needs a second person." in text_of(admin.get("/"))


def test_a_rejection_keeps_its_reason_and_its_pause_can_be_cleared(admin, bench, trade):
    admin.post(f"/inbox/{trade.pk}/reject/", {"reason": "The rules look odd."})
    assert "The rules look odd." in text_of(admin.get(f"/inbox/{trade.pk}/"))
    [pause] = re.findall(r'name="pause" value="([^"]+)"', admin.get("/").content.decode())
    response = admin.post(f"/agents/{bench.agent.pk}/clear-pause/", {"pause": pause})
    assert text_of(response) == "Cleared 2 markets."
    assert len(bench.cycle()) == 1


def test_an_expired_trade_is_quoted_again(admin, bench, trade):
    bench.time = trade.expires_at
    decisions.expire_if_due(trade)
    assert "Quote again" in text_of(admin.get("/"))
    again = admin.get(admin.post(f"/inbox/{trade.pk}/requote/")["HX-Redirect"])
    assert terms_on(again) == [f"{trade.pk + 1}:1"]


def test_an_approved_trade_can_be_canceled_until_it_starts(admin, bench, trade):
    decisions.approve(bench.admin, trade)
    admin.post(f"/inbox/{trade.pk}/cancel/")
    assert status_of(trade) == "canceled"


def test_the_rules_that_a_close_caused_are_listed_and_undone(admin, bench):
    close = bench.approve(manual_trades.close(bench.admin, bench.hold()))
    assert "the agent stays out of its markets" in text_of(admin.get("/"))
    admin.post(f"/inbox/{close.pk}/undo-rules/")
    assert "stays out" not in text_of(admin.get("/"))


def test_a_failed_leg_comes_first_and_is_repaired_at_the_price_shown(admin, bench, trade):
    broken = fail_a_leg(bench, "later")
    page = admin.get("/")
    assert text_of(page).index("Event later") < text_of(page).index("Event race")
    assert "Worst case if nothing is done\N{MINUS SIGN}$45.00" in text_of(page)
    [seen] = re.findall(r'"choice": "complete", "seen": "([^"]+)"', page.content.decode())
    admin.post(f"/inbox/{broken.pk}/choose/", {"choice": "complete", "seen": seen})
    bench.work()
    assert (Decimal(seen), status_of(broken), bench.audit()) == (10, "filled", [])


def test_an_unknown_order_offers_only_to_be_declared_void(admin, bench, monkeypatch):
    trade = lose_an_order(bench, monkeypatch)
    order, text = trade.orders.get(), text_of(admin.get("/"))
    assert f"{order.market.question} · Buy 100 No" in text
    assert "Unwind" not in text
    admin.post(f"/inbox/{trade.pk}/void/{order.pk}/")
    assert trade.orders.get().status == "void"


def test_the_inbox_points_to_what_waits_for_another_agent(admin, bench, trade):
    bench.hire("newer", mode="manual")
    assert "1 trade waits in the inbox of trader" in text_of(admin.get("/"))
    assert terms_on(admin.get("/", {"agent": trade.agent_id})) == [f"{trade.pk}:1"]
    assert terms_on(admin.get("/")) == [f"{trade.pk}:1"]
