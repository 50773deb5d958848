import random
from dataclasses import replace
from decimal import Decimal
from itertools import permutations

from agents.markets.market import Outcome
from agents.relations import discovery
from agents.relations.claims import Bet, Claim, ladder
from agents.relations.discovery import LONGEST_RULES, Discovery, discover
from agents.relations.ranges import between
from agents.relations.readers import allowed_differences
from tests.relations.wording import AWAY, HOME, draw, spread, stated, total, win

GAME = (win("1", HOME), win("2", AWAY), draw("3"), spread("4", HOME, 2), total("5", 2), total("6", 3))


def test_order_repeats_and_results_change_nothing():
    settled = [replace(market, closed=True, payouts=(Decimal(1), Decimal(0))) for market in GAME]
    relations = discover(GAME)
    assert discover([*settled[::-1], *settled]) == relations
    assert len({relation.key for relation in relations}) == len(relations) > 3


def test_only_a_reworded_market_is_read_again(monkeypatch):
    watcher, read, readings = Discovery(), [], discovery._readings
    watcher.relations(GAME)
    monkeypatch.setattr(discovery, "_readings", lambda market: read.append(market.id) or readings(market))
    changed = [*(replace(market, volume=Decimal(9)) for market in GAME[1:5]), total("6", 1)]

    found = {stated(relation) for relation in watcher.relations(changed)}

    assert read == ["6"]
    assert "implies 5 6" in found
    assert "implies 4 1" not in found


def test_rules_of_absurd_length_are_not_read_but_neg_risk_still_holds():
    padded = [replace(market, rules=market.rules + " " * LONGEST_RULES) for market in GAME]
    assert [relation.basis for relation in discover(padded)] == ["venue"]


def test_a_ladder_entails_exactly_the_implications_among_its_claims():
    rng = random.Random(3)
    for _ in range(50):
        ranges = [between(*sorted(rng.choices(range(6), k=2))) for _ in range(9)]
        claims = {
            str(n): Claim(Bet(Outcome(str(n)), None, ""), "", span, span) for n, span in enumerate(ranges)
        }
        relations = list(ladder(list(claims.values()), lambda *_: "Because."))
        reached = {relation.markets for relation in relations}
        reached |= {relation.markets[::-1] for relation in relations if relation.kind == "equivalent"}
        for via in claims:
            reached |= {(a, b) for a, b in permutations(claims, 2) if {(a, via), (via, b)} <= reached}
        assert reached == {(a, b) for a, b in permutations(claims, 2) if claims[a].implies(claims[b])}


def test_a_reader_says_which_differences_it_allowed_for():
    assert allowed_differences("deadlines") == ("time", "start")
    assert allowed_differences("duplicates") == allowed_differences("") == allowed_differences("gone") == ()
