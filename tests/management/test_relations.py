import json
from io import StringIO

from django.core.management import call_command

from tests.markets.wire import encoded, event_json, market_json


def relations(*args):
    out = StringIO()
    call_command("relations", *map(str, args), stdout=out, stderr=StringIO())
    return out.getvalue()


def settled_regatta(folder, winners):
    markets = [
        market_json(id, closed=True, outcomePrices=[1, 0] if id in winners else [0, 1]) for id in (1, 2, 3)
    ]
    (folder / "events.json").write_bytes(encoded([event_json(7, markets, negRisk=True)]))
    return folder


def test_closed_markets_are_related_and_no_books_are_needed(tmp_path):
    [relation] = json.loads(relations(settled_regatta(tmp_path, {1}), "--json"))["relations"]
    assert (relation["kind"], relation["basis"], relation["trusted"]) == ("at_most_one", "venue", True)
    assert relation["outcomes"] == ["1:yes", "2:yes", "3:yes"]
    assert "1 relation among 3 markets: 1 at_most_one." in relations(tmp_path)


def test_a_check_lists_nothing_when_the_results_agree(tmp_path):
    report = json.loads(relations(settled_regatta(tmp_path, {1}), "--check", "--json"))
    assert (report["relations"], report["tested"]) == ([], 1)
    assert report["readers"] == [{"reader": "", "tested": 1, "could_contradict": 1, "contradicted": 0}]


def test_a_check_lists_a_relation_that_two_winners_contradict(tmp_path):
    folder = settled_regatta(tmp_path, {1, 2})
    assert len(json.loads(relations(folder, "--check", "--json"))["relations"]) == 1
    plain = relations(folder, "--check")
    assert "Will boat 2 win" in plain
    assert "Tested 1 trusted relation against the results: 1 contradicted." in plain


def test_a_year_of_real_results_contradicts_no_relation(shared_data):
    report = json.loads(relations(shared_data / "settled-2024", "--check", "--json"))
    assert report["relations"] == []
    assert report["tested"] > 900
