"""Cricket's side bets with a market for each team, and a third that takes every other case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.markets.market import Market
from agents.relations.claims import Bet, Reader, relation_among
from agents.relations.relation import Kind, Relation
from agents.relations.text import cached, plain, sentences

_KINDS = {"cricket_most_sixes", "cricket_team_top_batter", "cricket_toss_match_double"}
_THIRD = ("draw", "neither")
_VERDICT = re.compile(r"\bwill resolve (?:to |as )?(?!according to)(\S+)")
_CASES = (r"\b(?:same number|shared by|all other cases)\b", r"\bcancell?ed\b")


@dataclass(frozen=True, slots=True)
class Pick:
    bet: Bet
    subject: str
    title: str
    # Empty where the rules leave a case in which nobody wins.
    rules: str


def read(market: Market) -> list[Pick]:
    if market.sports_type not in _KINDS or not market.neg_risk_group or market.event.augmented:
        return []
    rules = market.rules if _third_takes_the_rest(market.rules) else ""
    return [Pick(Bet.on(market), market.neg_risk_group, plain(market.title), rules)]


@cached
def _third_takes_the_rest(rules: str) -> bool:
    """Whether a tie and a cancellation both go to the third market, and no sentence names another result."""
    verdicts = {text: found[1] for text in sentences(rules) if (found := _VERDICT.search(text))}
    covered = all(any(re.search(case, text) for text in verdicts) for case in _CASES)
    return covered and all(verdict in _THIRD for verdict in verdicts.values())


def relate(picks: Sequence[Pick]) -> Iterator[Relation]:
    titles, rules = {pick.title for pick in picks}, {pick.rules for pick in picks}
    if len(titles) == len(picks) == 3 and len(titles - {*_THIRD}) == 2 and len(rules) == 1 and all(rules):
        reason = (
            "There is a market for each team, and the third takes a tie or a cancellation, so one must win."
        )
        yield relation_among(Kind.EXACTLY_ONE, [pick.bet for pick in picks], reason)


READER = Reader("three_ways", read, relate)
