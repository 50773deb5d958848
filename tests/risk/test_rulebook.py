from agents.markets.market import Event
from agents.models import Rule
from agents.risk import rulebook
from agents.risk.rulebook import Rulebook
from tests.factories import market

EVENT = Event("7", slug="cup-final", tags=("sports", "soccer"))
HOME, AWAY = market("home", event=EVENT), market("away", event=EVENT)


def test_the_most_specific_rule_wins_field_by_field(bench):
    book = lambda: Rulebook(bench.agent).in_force([HOME])  # noqa: E731
    scopes = [("global", ""), ("tag", "Sports"), ("event", "cup-final"), ("market", "home")]
    for number, (scope, target) in enumerate(scopes):
        for offset, agent in enumerate([None, bench.agent]):
            bench.rule(scope, target, agent, max_trade=(expected := 3000 + 2 * number + offset))
            assert (book().max_trade, book().max_exposure) == (expected, 5000)


def test_the_strictest_applies_across_a_baskets_legs(bench):
    bench.rule(
        "market", "home", max_trade=9000, min_profit=1, decision="always", allowed_bases="venue person"
    )
    bench.rule("market", "away", min_profit=3, trade_in_play=True, allowed_bases="structure venue")
    terms = Rulebook(bench.agent).in_force([HOME, AWAY])
    assert (terms.max_trade, terms.min_profit, terms.decision) == (2000, 3, "rules")
    assert (terms.allowed_bases, terms.trade_in_play) == ("venue", False)


def test_of_two_tags_the_stricter_applies_and_is_named_as_the_source(bench):
    bench.rule("tag", "sports", max_trade=500)
    soccer = bench.rule("tag", "soccer", max_trade=300)
    assert Rulebook(bench.agent).explain(HOME)["max_trade"] == (300, soccer)


def test_another_agents_rule_does_not_apply(bench):
    first = bench.agent
    bench.rule("market", "home", bench.hire("second"), max_trade=1)
    assert Rulebook(first).in_force([HOME]).max_trade == 2000


def test_many_rules_give_the_same_terms_and_are_read_only_as_needed(bench, monkeypatch):
    markets = [market(f"m{number}", event=f"e{number // 2}") for number in range(12)]
    for number in range(6):
        bench.rule("market", f"m{2 * number}", max_trade=10 + number)
        bench.rule("event", f"e{number}", max_trade=100 + number)
    monkeypatch.setattr(rulebook, "FEW_RULES", 5)
    read = []
    monkeypatch.setattr(Rule, "from_db", lambda *row, real=Rule.from_db: read.append(row) or real(*row))
    rules = Rulebook(bench.agent)
    read.clear()
    assert (rules.in_force(markets[:1]).max_trade, len(read)) == (10, 2)
    limits = [rules.in_force([each]).max_trade for each in markets]
    assert limits == [limit + number for number in range(6) for limit in (10, 100)]
