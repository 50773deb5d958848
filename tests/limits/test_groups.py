from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from agents.arbitrage.scan import scan
from agents.arbitrage.sections import DESK_LIMIT, SCAN_LIMIT, Limit, Sections
from agents.arbitrage.solver import best_basket
from agents.arbitrage.verifier import worst_payout
from agents.marketdata import relations
from agents.markets.market import Outcome
from agents.relations import claims
from agents.relations.claims import Bet, Claim
from agents.relations.discovery import discover
from agents.relations.ranges import EVERYTHING, between, upwards
from agents.relations.windows import Window
from agents.risk import reviews
from dashboard import clusters
from tests.arbitrage.cases import case, holdings, outcome, related
from tests.factories import NOW, book, market
from tests.limits.large_groups import ladder, list_on, neg_risk
from tests.relations.wording import total, yes_if


def scanned(priced):
    markets = {each.id: each for each, _, _ in priced}
    books = {each.id: book(each.id, bid, ask) for each, bid, ask in priced}
    return scan(markets, books, discover(markets.values()), now=NOW)


def chain(size):
    return [related("implies", f"rung{number}", f"rung{number + 1}") for number in range(size - 1)]


@pytest.mark.parametrize("priced", [lambda: neg_risk(2000), lambda: ladder(600)], ids=["neg-risk", "ladder"])
def test_a_desk_works_on_one_section_of_a_large_group_and_still_trades_the_rest(bench, capped, priced):
    list_on(bench, priced := priced())
    bench.race()
    with capped():
        trades = bench.cycle()
        row = bench.stored.markets.get(venue_id=priced[0][0].id)
        assert clusters.markets_around(row).count() == len(priced)
        assert len(relations.group_around(bench.stored, [row.venue_id]).markets) == DESK_LIMIT.markets
    assert "Event race" in [trade.title for trade in trades]
    sizes = sorted(len(each.market_ids) for each in bench.stored.opportunities.current())
    assert sizes == [2, DESK_LIMIT.markets]


def test_a_scan_solves_a_neg_risk_event_of_5_000_whole(capped):
    with capped():
        [basket] = scanned(neg_risk(5000))
    assert (len(basket.legs), basket.worst_case_profit) == (5000, Decimal("509.80"))


def test_a_scan_takes_the_best_bids_of_a_set_past_its_limit(capped):
    names = [str(number) for number in range(3 * SCAN_LIMIT.markets)]
    _, markets, books = case([], book(names[-1], "0.55"), book(names[-2], "0.55"))
    with capped():
        [basket] = scan(markets, books, [related("at_most_one", *names)], now=NOW)
    assert basket.worst_case_profit == 10


def test_a_scan_finds_the_wrong_rung_in_a_ladder_of_5_000(capped):
    _, markets, books = case([], book("rung3000", bids="0.6"), book("rung3002", asks="0.4"))
    with capped():
        [basket] = scan(markets, books, chain(5000), now=NOW)
    assert (basket.worst_case_profit, len(basket.relations)) == (20, 2)


def test_a_section_grows_from_the_nearest_miss_and_so_finds_a_basket_across_unquoted_rungs():
    whole = case(chain(300), book("rung200", bids="0.6"), book("rung210", asks="0.4"))
    section = Sections(whole.group, whole.markets, Limit(40, 80)).widest(whole.books)
    assert len(section.markets) == 40
    assert holdings(best_basket(section, whole.markets, whole.books)).keys() == {"~rung200", "rung210"}


def test_cutting_a_large_set_down_never_makes_its_rest_look_exhaustive():
    names = [str(number) for number in range(600)]
    field = related("exactly_one", *names)
    assert worst_payout({outcome(name): Decimal(1) for name in names[1:]}, [field]) == 0
    assert worst_payout({outcome(name): Decimal(1) for name in names}, [field]) == 1
    shares = {outcome("~5"): Decimal(1), outcome("~far"): Decimal(1)}
    assert worst_payout(shares, [field, related("implies", "far", "7")]) == 1


def test_a_proof_with_too_many_relations_to_review_is_refused(bench):
    list_on(bench, priced := ladder(reviews.MOST_RELATIONS + 2))
    bench.feed.prices = {}
    bench.price(priced[0][0].id, "0.38", "0.40")
    bench.price(priced[-1][0].id, "0.60", "0.62")
    assert bench.cycle() == []
    assert bench.verdict == "Its proof rests on 41 relations. At most 40 can be reviewed."


def claim(number, values, window=None):
    return Claim(Bet(Outcome(str(number)), None, ""), "", values, values, window)


def day(number):
    return NOW + timedelta(days=number)


@pytest.mark.parametrize(
    ("build", "found"),
    [
        (lambda n: claim(n, upwards(n)), 1999),
        (lambda n: claim(n, between(n, n)), 0),
        (lambda n: claim(n, EVERYTHING, Window(day(n), day(n + 30))), 0),
        (lambda n: claim(n, between(n, n + n % 2 * 10**6) if n < 1000 else between(-n, 10**7 - n)), None),
    ],
    ids=["a chain", "brackets", "rolling windows", "each inside a thousand"],
)
def test_a_ladder_tries_only_a_few_pairs_for_each_claim(monkeypatch, build, found):
    tries, implies = [], Claim.implies
    monkeypatch.setattr(claims, "MOST_TRIES", 5)
    monkeypatch.setattr(Claim, "implies", lambda one, other: tries.append(1) or implies(one, other))
    ties = list(claims.ladder([build(number) for number in range(2000)], lambda *_: "Because."))
    assert len(tries) <= 2 * 5 * 2000
    assert len(ties) == found or (found is None and ties)


def test_a_ladder_longer_than_one_run_stays_connected(monkeypatch):
    monkeypatch.setattr(claims, "LONGEST_RUN", 10)
    assert len(list(claims.ladder([claim(n, upwards(n)) for n in range(35)], lambda *_: "Because."))) == 34


def test_a_game_or_an_entrant_with_absurdly_many_markets_is_left_unrelated(capped):
    def top(n):
        place = f"in the top {n} at the 2026 Alder Open"
        return yes_if(n, f"Will Ann finish {place}?", f"Ann finishes {place}")

    with capped():
        assert len(discover(total(str(n), n) for n in range(1, 201))) == 199
        assert discover(total(str(n), n) for n in range(1, 202)) == []
        assert len(discover(map(top, range(2, 52)))) == 49
        assert discover(map(top, range(2, 999))) == []


def test_a_reader_that_fails_costs_one_market(monkeypatch, caplog):
    rungs = [each for each, _, _ in ladder(3)]
    odd = replace(market("odd"), question="Will it be above 5?", labels=("Yes",))
    assert discover([*rungs, odd]) == discover(rungs) != []
    assert "Reading the rules of market odd failed" in caplog.text
