"""How much discovery finds and verifies, whether settled markets bear it out, and how its cost grows."""

import gc
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from agents.markets.market import Market
from agents.markets.recording import read_markets
from agents.relations.checking import Score, check
from agents.relations.discovery import Discovery, discover
from agents.relations.files import parse_outcome
from agents.relations.relation import Kind, Relation
from benchmarks.games import winners_related
from benchmarks.measuring import DATA, Report, cpu_seconds, recording_path, sizes
from benchmarks.series import held_out_events
from benchmarks.traps import traps_from, written_cases

TRAPS_OF_EACH_KIND = 12
SETTLED = ("settled-2024", "gamma-2025-26", "census-with-results")


def known_ladders(census: Path) -> list[list[str]]:
    return [
        entry["outcomes"] for entry in json.loads((census / "known-ladders.json").read_text())["relations"]
    ]


def ladders_entailed(known: Iterable[Sequence[str]], relations: Iterable[Relation]) -> int:
    """How many of these implications follow by chaining implications and equivalences alone."""
    implied: defaultdict[str, set[str]] = defaultdict(set)
    for relation in relations:
        first, second = map(str, relation.outcomes[:2])
        if relation.kind in (Kind.IMPLIES, Kind.EQUIVALENT):
            implied[first].add(second)
        if relation.kind is Kind.EQUIVALENT:
            implied[second].add(first)

    def follows(start: str, goal: str) -> bool:
        seen, frontier = {start}, {start}
        while frontier and goal not in seen:
            frontier = {after for outcome in frontier for after in implied[outcome]} - seen
            seen |= frontier
        return goal in seen

    return sum(follows(*pair) for pair in known)


def share(part: float, whole: float) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})"


def report_traps(
    report: Report, census: Mapping[str, Market], found: list[Relation], held_out: set[str]
) -> None:
    cases = written_cases(DATA / "traps.json")
    false, true = ([case for case in cases if case.holds is holds] for holds in (False, True))
    verified = sum(case.follows(verified=True) for case in false)
    result = f"{verified} of {len(false)} ({sum(case.follows() for case in false)} found)"
    report.check("Written traps that are verified", result, target="none", met=not verified)
    unusual = sum(case.follows() for case in true)
    report.check(
        "Unusual wordings found", share(unusual, len(true)), target="80%", met=unusual >= 0.8 * len(true)
    )
    unseen = [each for each in found if held_out.issuperset(each.markets)]
    for name, relations in (("Changed rules that are verified", found), ("  held out", unseen)):
        tried = [trap.found() for trap in traps_from(relations, census, TRAPS_OF_EACH_KIND)]
        verified = sum(each.verified for each in tried if each)
        result = f"{verified} of {len(tried):,} ({sum(map(bool, tried))} found)"
        report.check(name, result, target="none", met=not verified)


def report_ladders(report: Report, found: list[Relation], known: list[list[str]], held_out: set[str]) -> None:
    entailed = ladders_entailed(known, found)
    report.check(
        "Known ladders found", share(entailed, len(known)), target="98%", met=entailed >= 0.98 * len(known)
    )
    unseen = [pair for pair in known if parse_outcome(pair[0]).market in held_out]
    for name, pairs in (("Known ladders verified", known), ("  held out", unseen)):
        count = ladders_entailed(pairs, (each for each in found if each.verified))
        report.check(name, share(count, len(pairs)), target="95%", met=count >= 0.95 * len(pairs))


def report_winners(
    report: Report, census: Mapping[str, Market], found: list[Relation], held_out: set[str]
) -> None:
    winners = winners_related(census, found)
    for name, ids in (("Two-way winners related to their spreads", set(winners)), ("  held out", held_out)):
        related = [winners[id] for id in winners.keys() & ids]
        report.check(
            name, share(sum(related), len(related)), target="90%", met=sum(related) >= 0.9 * len(related)
        )


def report_coverage(
    report: Report, census: Mapping[str, Market], found: list[Relation], held_out: set[str]
) -> None:
    verified = Counter(each.reader for each in found if each.verified)
    for reader, count in Counter(each.reader for each in found).most_common():
        report.note(f"Census: {reader or 'neg-risk'}", f"{count:,} ({verified[reader]:,} verified)")
    read = {market for each in found if each.reader for market in each.markets}
    for name, ids in (("Markets read into a relation; their volume", set(census)), ("  held out", held_out)):
        markets = len(read & ids) / len(ids)
        volume = sum(census[id].volume for id in read & ids) / sum(census[id].volume for id in ids)
        met = markets >= 0.7 and volume >= 0.4
        report.check(name, f"{markets:.1%}; {volume:.1%}", target="70%; 40%", met=met)


def report_contradictions(report: Report) -> None:
    scores = defaultdict[str, Score](Score)
    for name in SETTLED:
        markets = {market.id: market for market in read_markets(recording_path(name)).markets}
        for reader, score in check(discover(markets.values()), markets).by_reader.items():
            scores[reader] += score
    for reader, score in sorted(scores.items()):
        result = f"{score.contradicted} of {score.tested:,} ({score.could_contradict:,} could have been)"
        report.check(
            f"Contradicted: {reader or 'neg-risk'}", result, target="none", met=not score.contradicted
        )


def copy_of(market: Market, number: int) -> Market:
    """The market in an event of its own, with a sentence added so that no two copies share their rules."""
    return replace(
        market,
        id=f"{number}-{market.id}",
        event=replace(market.event, id=f"{number}-{market.event.id}", slug=f"{number}-{market.event.slug}"),
        neg_risk_group=market.neg_risk_group and f"{number}-{market.neg_risk_group}",
        rules=f"{market.rules}\n\nSee https://copies.example/{chr(ord('a') + number)}",
    )


def report_cost(report: Report, census: Mapping[str, Market], most: int) -> None:
    for copies in sorted({1, most}):
        markets = [copy_of(market, number) for number in range(copies) for market in census.values()]
        find = partial(Discovery().relations, markets)
        first, again = cpu_seconds(find), cpu_seconds(find)
        report.note(f"CPU, {len(markets):,} markets", f"{first:.1f} s, then {again:.1f} s a pass")


def main() -> None:
    copies = sizes(__doc__, copies=10).copies
    folder = recording_path("census-2026-03-11")
    # As in the scan command: the collector would spend its time on objects that all stay alive.
    gc.disable()
    census = {market.id: market for market in read_markets(folder).markets}
    found, events = list[Relation](), held_out_events(folder)
    cold = cpu_seconds(lambda: found.extend(discover(census.values())))
    held_out = {market.id for market in census.values() if market.event.id in events}
    report = Report("Discovery")
    report.check("CPU, the census, from a cold start", f"{cold:.1f} s", target="4.4 s", met=cold <= 4.4)
    report_traps(report, census, found, held_out)
    report_ladders(report, found, known_ladders(folder), held_out)
    report_winners(report, census, found, held_out)
    report_coverage(report, census, found, held_out)
    report_contradictions(report)
    report_cost(report, census, copies)
    report.finish()


if __name__ == "__main__":
    main()
