"""AUTO trades only on verified relations, and what people and results do to that."""

import pytest
from django.urls import reverse

from agents import messages
from agents.execution import queue
from agents.marketdata import catalogue, confirmation, relations, trust
from agents.messages.verification import Verification
from agents.models import Agent
from agents.relations.relation import Basis, Kind, Relation
from agents.risk import reviews
from agents.strategy.quotes import Quoter, quote_markets
from tests.factories import NOW

ODD = "The <b>Harbour</b> desk has the last word."


def ladder(bench, name="Acme", more="", levels=(20, 10), out_of_line=True):
    """The higher level is bid above the lower, so that NO on it and YES on the other is a sure profit."""
    rules = (
        f'This market will resolve to "Yes" if the {name} share price is above the listed price at any point '
        f'between March 1, 2026 and December 31, 2026. Otherwise, it will resolve to "No". {more}'
    )
    for level in levels:
        prices = ("0.53", "0.55") if out_of_line and level == levels[0] else ("0.48", "0.50")
        question = f"Will {name} reach ${level} in 2026?"
        bench.list(f"{name}{level}", *prices, question=question, rules=rules, event=name, created_at=NOW)


def row(bench, market):
    return bench.stored.relations.get(current=True, outcomes__0=f"{market}:yes")


def confirm(bench, market):
    confirmation.confirm(bench.admin, bench.stored, row(bench, market).relation)
    bench.work()


def traded(bench):
    """The agent's last trade, once any review has ended."""
    bench.cycle()
    bench.cycle()
    return bench.agent.trades.latest("pk")


@pytest.fixture
def auto(bench):
    Agent.objects.update(mode=Agent.Mode.AUTO)
    bench.agent.refresh_from_db()
    return bench


def test_auto_trades_a_ladder_whose_words_are_all_known(auto):
    ladder(auto)
    trade = traded(auto)
    assert (trade.status, trade.decided_by) == ("filled", None)


def test_an_unknown_sentence_waits_with_its_words_marked_until_a_person_confirms_it(auto, client):
    ladder(auto, more=ODD)
    trade = traded(auto)
    assert trade.status == "pending"
    assert messages.has(trade.status_reason, Verification.WAITS)

    client.force_login(auto.admin)
    stored = row(auto, "Acme20")
    for address in (
        reverse("trade", args=[trade.pk]),
        f"{reverse('group')}?market=Acme20",
        f"{reverse('preview-relation')}?relation={stored.pk}",
    ):
        assert (
            "<mark>The &lt;b&gt;Harbour&lt;/b&gt; desk has the last word.</mark>" in client.get(address).text
        )

    confirm(auto, "Acme20")
    trade.refresh_from_db()
    assert trade.status == "filled"


def test_auto_takes_the_verified_basket_in_a_group_that_holds_a_larger_unverified_one(auto):
    auto.race("race", bid="0.52", ask="0.54")
    ladder(auto, more=ODD)
    auto.watch()
    [venue] = auto.stored.relations.filter(basis="venue")
    link = row(auto, "Acme20").relation
    outcomes = (venue.relation.outcomes[0], link.outcomes[0])
    found = [venue.relation, link, Relation(Kind.AT_LEAST_ONE, outcomes, Basis.STRUCTURE, "A link.")]
    relations.store_discovered(auto.stored, found)
    group = relations.group_around(auto.stored, ["race-a"])
    books = auto.feed.books(auto.feed.markets.values())

    assert Quoter(auto.agent).quote(group, auto.feed.markets, books).basket.markets == ("race-a", "race-b")
    assert (
        "Acme20" in Quoter(auto.agent, by_person=True).quote(group, auto.feed.markets, books).basket.markets
    )


def test_an_automatic_trade_is_not_sent_once_its_relation_is_no_longer_verified(auto):
    ladder(auto, "Cord", out_of_line=False)
    auto.watch()
    reviews.request(auto.stored, [row(auto, "Cord20").relation])
    auto.work()
    auto.price("Cord20", "0.53", "0.55")
    quote = quote_markets(auto.agent, ["Cord20", "Cord10"], Quoter(auto.agent))
    trade = queue.opening(auto.agent, quote, queue.Origin("Out of line."))
    assert trade.status == "approved"

    auto.stored.relations.update(verified_by="")
    auto.work()

    trade.refresh_from_db()
    assert trade.status == "expired"
    assert not trade.orders.exists()


def test_a_confirmation_carries_over_to_the_same_wording_until_it_is_distrusted(bench):
    ladder(bench, more=ODD, out_of_line=False)
    bench.watch()
    confirm(bench, "Acme20")

    ladder(bench, "Bolt", ODD, (70, 60), out_of_line=False)
    ladder(bench, "Cord", ODD.replace("last", "first"), out_of_line=False)
    bench.watch()
    assert (row(bench, "Bolt70").verified, row(bench, "Cord20").verified) == (True, False)

    trust.distrust(bench.admin, row(bench, "Acme20"))
    assert not row(bench, "Bolt70").verified


def test_one_contradiction_takes_verified_from_its_template_and_counts_against_its_reader(bench):
    for name in ("Acme", "Bolt", "Cord", "Dune"):
        ladder(bench, name, out_of_line=False)
    ladder(bench, "Echo", "The resolution source is the official website of Echo.", out_of_line=False)
    bench.watch()
    confirm(bench, "Dune20")
    bench.wait(minutes=1)
    for name, results in {"Bolt": (0, 0), "Cord": (0, 1), "Acme": (1, 0)}.items():
        for level, result in zip((20, 10), results, strict=True):
            bench.resolve(f"{name}{level}", result)
            catalogue.store(bench.stored, [bench.feed.markets[f"{name}{level}"]])
    trust.reinstate(bench.admin, bench.stored.suspended_readers.get())
    ladder(bench, "Fern", out_of_line=False)
    bench.watch()

    assert [row(bench, f"{name}20").verified for name in ("Dune", "Echo", "Fern")] == [False, True, False]
    score = bench.stored.reader_scores.get()
    assert (score.reader, score.tested, score.could_contradict, score.contradicted) == ("thresholds", 3, 2, 1)

    trust.forget_template(bench.admin, bench.stored.templates.get())
    assert row(bench, "Fern20").verified


def test_a_relation_that_an_older_release_stored_is_unverified_until_it_is_read_again(bench):
    ladder(bench, out_of_line=False)
    bench.watch()
    bench.stored.relations.update(accounted=False, template="", verified_by="")
    assert not row(bench, "Acme20").verified
    bench.watch()
    assert row(bench, "Acme20").verified
