"""How often the panel catches one planted change, and how often it eliminates a market wrongly."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from random import Random
from statistics import median

from agents.markets.market import Market, Outcome
from agents.markets.recording import read_markets
from agents.panel.graph import Panel
from agents.panel.review import review
from agents.panel.settings import read_settings
from agents.panel.state import Verdict
from agents.relations.groups import groups_of
from agents.relations.relation import Kind, Relation
from benchmarks.discovery import known_ladders
from benchmarks.measuring import Report, recording_path
from benchmarks.plants import PLANTS, plant

SMALLEST = 4
CAUGHT, LOST = 0.95, 0.02
# Eliminations in the untouched recordings that are right: the market's rules do differ. Model-labelled,
# by reading the quoted words. Any other elimination counts as wrong.
ANOTHER_START = """
    511537 511538 511539 511540 511541 512254 514901 514903 515546 515547 526660 526661 619977 620015
    620018 620022 663550 666217 670234 687200 687778 704333 799384 800432 800433 800434 800505 800789
    800790 836172 902298 916440 965255 1345529 1345530 1345531 1538069 1538078 1538079
"""
LOW_FOR_HIGH = """
    511525 511526 511527 511528 511529 511530 514371 514372 514382 514383 514384 514388 514393 514401
    514402
"""
REAL = {*ANOTHER_START.split(), *LOW_FOR_HIGH.split()}

Ladder = list[Market]


def ladders(ties: Iterable[Sequence[str]], markets: Mapping[str, Market]) -> list[Ladder]:
    relations = [Relation(Kind.IMPLIES, tuple(map(Outcome, tie))) for tie in ties]
    groups = (group.markets for group in groups_of(relations))
    return [[markets[key] for key in group] for group in groups if len(group) >= SMALLEST]


def by_question(markets: Iterable[Market]) -> list[Ladder]:
    """An event's markets whose questions differ only in figures and dates. The rules play no part."""
    varying = re.compile(r"\d[\d,.]*[kmbt]?|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")
    found = defaultdict(list)
    for market in markets:
        if not market.neg_risk_group:
            found[market.event.id, varying.sub("#", market.question.lower())].append(market)
    return [ladder for ladder in found.values() if len(ladder) >= SMALLEST]


def trial(name: str, group: Sequence[Ladder], panel: Panel, report: Report, *, judged: bool = True) -> None:
    """Reviews each ladder untouched, and again with one change. The kinds of change take turns."""
    chance, counts, tried, seconds = Random(name), Counter[str](), Counter[str](), []
    for ladder, term in zip(group, cycle(PLANTS)):
        started = time.process_time()
        untouched = review(panel, ladder)
        seconds.append(time.process_time() - started)
        for finding in untouched.findings:
            if finding.eliminated:
                print(f"{'Real' if finding.market in REAL else 'Wrong'}: {finding.market}, {finding.reason}")
        counts["lost"] += bool(set(untouched.eliminated) - REAL)
        counts["undecided"] += untouched.verdict is Verdict.UNDECIDED
        # Catching a market that was odd already would prove nothing.
        odd = chance.choice([market for market in ladder if market.id not in untouched.eliminated])
        changed = replace(odd, rules=plant(odd.rules, term, chance))
        result = review(panel, [changed if market is odd else market for market in ladder])
        tried[term] += 1
        counts[term] += odd.id in result.eliminated
        counts["undecided after"] += result.verdict is Verdict.UNDECIDED
    size, caught, lost = len(group), sum(counts[term] for term in PLANTS), counts["lost"]
    if judged:
        report.check(f"{name}: caught", _share(caught, size), target="95%", met=caught >= CAUGHT * size)
    else:
        report.note(f"{name}: caught", _share(caught, size))
    report.note("  by term", ", ".join(f"{term} {counts[term]}/{tried[term]}" for term in tried))
    report.check(
        "  untouched, lost a market wrongly", _share(lost, size), target="2%", met=lost <= LOST * size
    )
    report.note("  undecided, untouched", _share(counts["undecided"], size))
    report.note("  undecided, with a change", _share(counts["undecided after"], size))
    report.note(
        "  CPU time of a review", f"median {median(seconds) * 1000:.0f} ms, most {max(seconds):.2f} s"
    )


def _share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.1%})"


def main() -> None:
    census, settled = recording_path("census-2026-03-11"), recording_path("settled-2024")
    markets = {market.id: market for market in read_markets(census).markets}
    known = ladders(([text.split(":")[0] for text in pair] for pair in known_ladders(census)), markets)
    covered = {market.id for ladder in known for market in ladder}
    further = [each for each in by_question(markets.values()) if {market.id for market in each} - covered]
    groups = {
        "Census, games": [ladder for ladder in known if ladder[0].sports_type],
        "Census, the rest": [ladder for ladder in known if not ladder[0].sports_type],
        "Census, further ladders": further,
    }
    report, panel = Report("The review panel, in workflow mode"), Panel(read_settings())
    for name, group in groups.items():
        trial(name, group, panel, report)
    # Some of these are no ladders: a week's games, all with the same question. Their rules all differ.
    trial("Settled in 2024", by_question(read_markets(settled).markets), panel, report, judged=False)
    report.finish()


if __name__ == "__main__":
    main()
