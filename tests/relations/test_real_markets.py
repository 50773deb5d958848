"""Discovery against other people's recordings of the venue."""

import gzip
import json
from datetime import datetime
from decimal import Decimal

from agents.markets.recording import read_recording
from agents.relations.checking import check
from agents.relations.discovery import discover
from benchmarks.discovery import known_ladders, ladders_entailed
from benchmarks.traps import traps_from, written_cases
from tests.relations.wording import yes_if


def test_no_settled_market_contradicts_a_relation(shared_data):
    markets = read_recording(shared_data / "settled-2024").markets
    relations = discover(markets.values())
    assert check(relations, markets).contradicted == []
    assert check((relation for relation in relations if relation.reader), markets).tested > 400


def test_the_census_yields_its_known_ladders_verified_and_no_trap_made_from_them(shared_data):
    folder = shared_data / "census-2026-03-11"
    markets = read_recording(folder).markets
    relations, known = discover(markets.values()), known_ladders(folder)
    assert ladders_entailed(known, relations) >= 0.98 * len(known)
    verified = [relation for relation in relations if relation.verified]
    assert ladders_entailed(known, verified) >= 0.95 * len(known)
    traps = list(traps_from(verified, markets, 8))
    assert len(traps) > 300
    assert [trap.kind for trap in traps if (found := trap.found()) and found.verified] == []
    across = {tie.reader for tie in relations if len({markets[id].event.id for id in tie.markets}) > 1}
    assert across >= {"games", "candles", "figures", "thresholds", "deadlines", "stages"}


def test_no_written_trap_is_found_and_most_unusual_wordings_are(shared_data):
    cases = written_cases(shared_data / "traps.json")
    assert [case.name for case in cases if not case.holds and case.follows()] == []
    true = [case.follows() for case in cases if case.holds]
    assert sum(true) >= 0.8 * len(true)


def test_no_settled_deadline_contradicts_the_rule_for_unstated_starts(shared_data):
    """These questions come without rules, so each gets rules that leave the deadline to its title."""
    families = json.loads(gzip.decompress((shared_data / "settled-date-ladders.json.gz").read_bytes()))
    markets = [
        yes_if(
            f"{family}-{number}",
            row["question"],
            "it happens by the listed date",
            event=f"{family}-{row['eventTitle']}",
            created_at=datetime.fromisoformat(row["createdAt"]),
            ends_at=datetime.fromisoformat(row["endDate"]) if row.get("endDate") else None,
            payouts=tuple(map(Decimal, json.loads(row["outcomePrices"]))),
        )
        for family, rows in enumerate(families)
        for number, row in enumerate(rows)
    ]
    report = check(discover(markets), {market.id: market for market in markets})
    assert report.contradicted == []
    assert report.tested > 300
