"""What a finished review found, market by market, with the words that differ."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace

from agents.markets.market import Market
from agents.panel.comparison import compare, summary
from agents.panel.differences import Difference
from agents.panel.state import State, Verdict, seated
from agents.panel.wording import Wording, tidy
from agents.relations.readers import READERS


@dataclass(frozen=True, slots=True)
class Finding:
    market: str
    question: str
    # False for a market in a tied vote.
    eliminated: bool
    # The market whose words its own are quoted against.
    against: str
    differences: tuple[Difference, ...]
    reason: str


@dataclass(frozen=True, slots=True)
class Report:
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    fallbacks: tuple[str, ...] = ()

    @property
    def eliminated(self) -> list[str]:
        return list(dict.fromkeys(finding.market for finding in self.findings if finding.eliminated))


def report(state: State) -> Report:
    found = [_finding(state, each["seat"], each["reason"], eliminated=True) for each in state["eliminations"]]
    for seat in state["tied"]:
        reason = next(vote["reason"] for vote in reversed(state["counted"]) if vote["target"] == seat)
        found.append(_finding(state, seat, reason, eliminated=False))
    return Report(Verdict(state["verdict"]), tuple(found), (state["fallback"],) if state["fallback"] else ())


def combined(reports: Sequence[Report]) -> Report:
    return Report(
        gravest(each.verdict for each in reports),
        tuple(finding for each in reports for finding in each.findings),
        tuple(dict.fromkeys(notice for each in reports for notice in each.fallbacks)),
    )


def gravest(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.SOUND)


def as_it_concerns(result: Report, markets: Container[str]) -> Report:
    """The report for a trade on these markets alone. A sibling's odd rules are nothing against them."""
    own = tuple(finding for finding in result.findings if finding.market in markets)
    cleared = result.verdict is Verdict.UNSOUND and not own
    return replace(result, verdict=Verdict.SOUND if cleared else result.verdict, findings=own)


def allowed_for(finding: Finding, market: Market, reader_name: str) -> bool:
    """Whether this reader took each of these very differences into account.

    Allowing for a kind of term is not enough. The reader must have noticed the words: with the other
    market's words in their place, it must read this market differently.
    """
    reader = next((each for row in READERS for each in row if each.name == reader_name), None)
    if reader is None or not finding.differences:
        return False
    rules = tidy(market.rules)
    as_written = reader.read(replace(market, rules=rules))
    for term, _, theirs, span in finding.differences:
        if term not in reader.allows or span is None:
            return False
        undone = tidy(f"{rules[: span[0]]}{theirs if span[0] < span[1] else f' {theirs}'}{rules[span[1] :]}")
        if reader.read(replace(market, rules=undone)) == as_written:
            return False
    return True


def _finding(state: State, seat: str, voted_for: str, *, eliminated: bool) -> Finding:
    setup = state["setup"]
    own = Wording(*setup["secrets"][seat])
    apart = {
        other: found
        for other in seated(state)
        if other != seat and (found := compare(own, Wording(*setup["secrets"][other]), tuple(setup["only"])))
    }
    nearest = min(apart, key=lambda other: len(apart[other]), default="")
    found = apart.get(nearest, ())
    markets = setup["markets"]
    reason = summary(found) or voted_for
    return Finding(markets.get(seat, ""), own.question, eliminated, markets.get(nearest, ""), found, reason)
