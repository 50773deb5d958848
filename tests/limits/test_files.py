import gzip
import json
from itertools import combinations

import pytest
from django.core.management import call_command

from agents.errors import DutchbookError
from agents.markets.files import MAX_FILE_BYTES, InputError
from agents.markets.recording import read_markets
from agents.markets.tape import TapeWriter, last_scene
from agents.risk import rule_files
from tests.markets.wire import book_json, event_json, market_json, save_recording

# Gzip members may follow one another, so this unpacks to 5 GB from 5 MB.
BOMB = gzip.compress(b" " * 10**7) * 500


def test_events_that_unpack_to_5_gb_are_refused_early(tmp_path, capped):
    (tmp_path / "events.json").write_bytes(BOMB)
    with capped(), pytest.raises(InputError, match=r"events\.json unpacks to over 100 times its size"):
        read_markets(tmp_path)


def test_a_tape_that_unpacks_to_5_gb_is_refused_early(tmp_path, capped):
    with TapeWriter(tmp_path, "demo").path.open("ab") as file:
        file.write(BOMB)
    with capped(), pytest.raises(InputError, match="unpacks to over 100 times its size"):
        last_scene(tmp_path)


def test_a_file_past_2_gib_is_refused_unread(tmp_path, capped):
    with (tmp_path / "events.json").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with capped(), pytest.raises(InputError, match="limit of 2 GiB"):
        read_markets(tmp_path)


def test_a_packed_file_past_the_limit_is_refused_without_being_held(tmp_path, capped, monkeypatch):
    monkeypatch.setattr("agents.markets.files.MAX_FILE_BYTES", 100 * 2**20)
    (tmp_path / "events.json").write_bytes(BOMB)
    with capped(megabytes=50), pytest.raises(InputError, match="larger than the limit"):
        read_markets(tmp_path)


def test_100_000_pairwise_relations_are_scanned_in_part_and_it_says_so(tmp_path, capped, capsys):
    ids = range(1, 449)
    books = [book_json(f"{id}01", {"0.55" if id > 446 else "0.001": "100"}) for id in ids]
    save_recording(tmp_path, [event_json(7, [market_json(id) for id in ids])], books)
    pairs = [{"kind": "at_most_one", "outcomes": [f"{a}:yes", f"{b}:yes"]} for a, b in combinations(ids, 2)]
    (tmp_path / "pairs.json").write_text(json.dumps(pairs))
    with capped():
        call_command("scan", tmp_path, "--relations", tmp_path / "pairs.json", "--json")
    printed = capsys.readouterr()
    [basket] = json.loads(printed.out)["baskets"]
    assert {"447", "448"} <= {leg["market"] for leg in basket["legs"]}
    assert "has over 10,000 outcomes" in printed.err


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("scope,note\nglobal," + "a" * 2**20, "1 MiB"),
        ("scope,note" + ",c" * 100_000 + "\nglobal,a\n", "A table may have 200"),
        ("scope,max_trade\n" + "global,1\n" * 50_001, "50,000"),
        ("scope,note\nglobal," + "a" * 10_001, "at most 10000 characters"),
    ],
    ids=["size", "columns", "rules", "note"],
)
def test_a_rules_file_past_a_limit_is_refused(bench, capped, text, limit):
    with capped(), pytest.raises(DutchbookError, match=limit):
        rule_files.import_rules(bench.admin, text.encode(), dry_run=True)
