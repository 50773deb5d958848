"""What a market pays when the thing that it is about does not take place."""

import re
from decimal import Decimal

from agents.markets.market import Market
from agents.relations.text import cached, in_order, plain, sentences

HALF = Decimal("0.5")

_VERDICT = re.compile(r"\bresolved?s? (?:immediately )?(?:to |as )?'?(.+)")
_EVEN = re.compile(r"50 ?[-/] ?50\b")
_FALLBACK = re.compile(r"(?:no|other|n/a|50 ?[-/] ?50|the (?:lowest|highest))\b")
_UNFINISHED = re.compile(
    in_order(r"\bnot completed\b", r"\bresolve to the (?:team|player|side) (?:who|that)\b")
)


def payout_if_cancelled(market: Market) -> Decimal | None:
    """What a YES share pays, or None where the rules do not say, or say several things."""
    if "ancel" not in market.rules:
        return None
    is_other = market.neg_risk_other or market.title == "Other"
    verdicts = _verdicts_on_cancellation(market.rules)
    payouts = {_payout(verdict, market.labels, bool(market.neg_risk_group), is_other) for verdict in verdicts}
    return payouts.pop() if len(payouts) == 1 else None


def pays_a_winner_if_abandoned(market: Market) -> bool:
    """Whether a retirement or a forfeit settles it as a win, when the lines on that match pay 50-50."""
    return bool(_UNFINISHED.search(plain(market.rules)))


@cached
def has_fallback(rules: str) -> bool:
    """Whether the rules name a case that settles the market without its figure."""
    return any(
        _FALLBACK.match(_verdict(sentence))
        for sentence in sentences(rules)
        if not sentence.startswith("otherwise")
    )


@cached
def _verdicts_on_cancellation(rules: str) -> tuple[str, ...]:
    clauses = (sentence for sentence in sentences(rules) if "cancel" in sentence and "if " in sentence)
    return tuple(filter(None, map(_verdict, clauses)))


@cached
def _verdict(sentence: str) -> str:
    """What the sentence says that the market resolves to."""
    found = _VERDICT.search(sentence)
    return found[1] if found else ""


@cached
def _payout(verdict: str, labels: tuple[str, str], neg_risk: bool, is_other: bool) -> Decimal | None:
    if _EVEN.match(verdict):
        # The venue cannot settle a neg-risk market at 50-50, whatever its rules say.
        return None if neg_risk else HALF
    words = re.split(r"'?(?:,| if | unless |$)", verdict, maxsplit=1)[0]
    if words == plain(labels[0]):
        return Decimal(1)
    if words == plain(labels[1]):
        return Decimal(0)
    return Decimal(is_other) if words == "other" else None
