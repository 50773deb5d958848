import json
import os
import subprocess
import sys
from collections import defaultdict
from decimal import Decimal
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from agents.management import progress
from agents.markets.recording import read_markets
from tests.markets.wire import book_json, encoded, event_json, market_json, regatta, save_recording

MANAGE = Path(__file__).parents[2] / "manage.py"


def scan(*args):
    out, err = StringIO(), StringIO()
    call_command("scan", *map(str, args), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def baskets(*args):
    return json.loads(scan(*args, "--json")[0])["baskets"]


def outlay(basket):
    return Decimal(basket["cost"]) + Decimal(basket["fees"])


def relations_file(folder, kind, *outcomes):
    file = folder / "relations.json"
    file.write_bytes(encoded({"relations": [{"kind": kind, "outcomes": outcomes}]}))
    return file


@pytest.fixture
def folder(tmp_path):
    return save_recording(tmp_path, *regatta())


def test_it_needs_no_set_up_writes_nothing_and_prints_only_json(folder):
    home = folder / "home"
    command = [sys.executable, MANAGE, "scan", folder, "--json"]
    done = subprocess.run(
        command, env=os.environ | {"DUTCHBOOK_HOME": str(home)}, capture_output=True, check=True
    )
    result = json.loads(done.stdout)
    [basket] = result["baskets"]
    legs = [(leg["market"], leg["side"], Decimal(leg["shares"]), leg["limit"]) for leg in basket["legs"]]
    assert legs == [(id, "no", 100, "0.60") for id in "123"]
    assert (outlay(basket), Decimal(basket["worst_case_profit"])) == (180, 20)
    assert result["seconds"].keys() == {"load", "relate", "scan"}
    assert not home.exists()


def test_the_plain_output_names_the_markets_and_the_sums(folder):
    out, _ = scan(folder)
    assert "Will boat 2 win the regatta" in out
    assert "1 basket: at least $20.00 on $180.00." in out


def test_what_the_relations_command_prints_can_be_scanned_with(folder):
    file = folder / "relations.json"
    with file.open("w", encoding="utf-16") as out:
        call_command("relations", str(folder), "--json", stdout=out)
    assert baskets(folder, "--relations", file) == baskets(folder) != []


def test_a_budget_caps_the_outlay(folder):
    [basket] = baskets(folder, "--budget", "$90")
    assert 89 < outlay(basket) <= 90


@pytest.mark.parametrize("budget", ["NaN", "-5", "lots", "1,5", "inf"])
def test_a_budget_must_be_an_amount(folder, budget):
    with pytest.raises(CommandError, match="Write dollars like"):
        scan(folder, f"--budget={budget}")


def test_a_relations_file_replaces_discovery(folder):
    assert baskets(folder, "--relations", relations_file(folder, "implies", "1:yes", "2:yes")) == []


def test_an_unknown_market_in_a_relations_file_is_named(folder):
    with pytest.raises(CommandError, match="Unknown market '44'"):
        scan(folder, "--relations", relations_file(folder, "implies", "1:yes", "44:yes"))


def test_a_malformed_market_is_reported_and_takes_only_its_own_relations(folder):
    (folder / "events-2.json").write_bytes(encoded([event_json(8, [market_json(4, outcomes="oops")])]))
    out, err = scan(folder, "--json")
    assert (json.loads(out)["skipped"], len(json.loads(out)["baskets"])) == (1, 1)
    assert "Skipped 1 malformed entry:\n  market 4: its outcomes" in err
    assert baskets(folder, "--relations", relations_file(folder, "implies", "1:yes", "4:yes")) == []


def test_a_recording_without_books_is_refused(folder):
    (folder / "books.json").unlink()
    with pytest.raises(CommandError, match="no prices"):
        scan(folder)


def test_books_of_other_markets_are_pointed_out(tmp_path):
    _, err = scan(save_recording(tmp_path, regatta()[0], [book_json(999)]))
    assert "No book in the recording belongs" in err


def test_a_long_scan_shows_progress_on_standard_error(folder, monkeypatch):
    monkeypatch.setattr(progress, "LOG_PAUSE", 0)
    _, err = scan(folder)
    assert "Reading books.json" in err
    assert "Scanning groups: 1 of 1" in err


def test_real_depth_holds_no_arbitrage(shared_data):
    assert baskets(shared_data / "depth-2026-08-22") == []


def test_the_census_holds_three_baskets_in_its_neg_risk_groups(shared_data, tmp_path):
    census, groups = shared_data / "census-2026-03-11", defaultdict(list)
    for market in read_markets(census).markets:
        groups[market.neg_risk_group].append(f"{market.id}:yes")
    ties = [{"kind": "at_most_one", "outcomes": ids} for key, ids in groups.items() if key and len(ids) > 1]
    file = tmp_path / "neg-risk.json"
    file.write_bytes(encoded(ties))
    found = {
        basket["events"][0]: (Decimal(basket["worst_case_profit"]), outlay(basket))
        for basket in baskets(census, "--relations", file)
    }
    assert found == {
        "f1-chinese-grand-prix-winner-2026-03-15": (Decimal("3.60"), Decimal("1596.40")),
        "highest-temperature-in-paris-on-march-13-2026": (Decimal("2.10"), Decimal("797.90")),
        "blast-open-rotterdam-2026-winner": (Decimal("0.20"), Decimal("1499.80")),
    }


def test_the_synthetic_venue_yields_its_known_optimum(shared_data):
    venue, optimum = shared_data / "synthetic-1000", Decimal("2767.28")
    found = baskets(venue, "--relations", venue / "relations.json")
    profit = sum(Decimal(basket["worst_case_profit"]) for basket in found)
    assert optimum * Decimal("0.995") <= profit <= optimum + Decimal("0.01")


def test_a_basket_whose_relations_rule_an_outcome_out_is_pointed_out(folder):
    both = [{"kind": kind, "outcomes": ["1:yes", "2:yes"]} for kind in ("implies", "at_most_one")]
    (file := folder / "relations.json").write_bytes(encoded(both))
    assert "make it impossible that market 1 " in scan(folder, "--relations", file)[1]
    assert "impossible" not in scan(folder)[1]


def test_a_book_whose_bid_is_above_its_ask_is_named_and_makes_no_basket(tmp_path):
    crossed = book_json(101, {"0.55": "100"}, {"0.45": "100"})
    out, err = scan(save_recording(tmp_path, regatta()[0], [crossed]))
    assert ("No arbitrage" in out, "token 101: its bid is above its ask" in err) == (True, True)
