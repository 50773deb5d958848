"""Central banks, and the change in a policy rate that a market on one meeting asks about."""

import re
from decimal import Decimal

from agents.markets.market import Market
from agents.relations.ranges import Range, between, downwards, upwards
from agents.relations.text import cached, plain, words

# In basis points.
STEP = Decimal(25)

_BANK = re.compile(
    r"\b(?:(?P<fed>fed|fomc|federal reserve)|(?P<ecb>ecb|european central bank)|(?P<england>boe)"
    r"|(?P<japan>boj)"
    r"|bank of (?P<country>(?:new |south )?[a-z]+))\b"
)
# A bank can move one of these and leave its main rate alone.
_OTHER_RATE = re.compile(
    r"\b(?:main refinancing|marginal lending|discount rate|reserve requirement|lower bound)"
)
_RATE_WORDS = words(
    "upper bound of the target for federal funds range rate interest policy short term overnight"
    " cash base bank"
    " deposit facility key official fed ecb s its rates"
)
_ONE_DECISION = re.compile(
    r"resolve (?:to|according to|based on) the (?:amount of basis points|change in)\b.{0,300}"
    r"\b(?:versus|relative to) the level it was (?:prior to|before)\b"
    r"|yes if,? (?:following|after) .{1,80} meeting,? .{1,200} the level it was"
    r" (?:prior to|before) the meeting"
)
_CHANGE = re.compile(
    r"(?:(?P<size>\d{1,3})(?P<plus>\+)? ?bps )?(?:(?P<cut>decrease|cut)|increase|hike)(?: rates)?"
    r"|(?P<none>no change)"
)
_SAYS = {
    True: re.compile(r"\b(?:decrease|cut|lower)s?\b"),
    False: re.compile(r"\b(?:increase|hike|raise)s?\b"),
}
_ROUNDS_UP = re.compile(r"\brounded up to the nearest 25\b")


def speaks_of_rates(rules: str) -> bool:
    return "meeting" in rules or "decision" in rules or " rate" in rules


def bank_of(market: Market) -> str | None:
    """The one bank that the question names, with the rate if it is not the bank's main one."""
    named = {each["country"] or each.lastgroup for each in _BANK.finditer(plain(market.question))}
    if len(named) != 1:
        return None
    return " ".join([named.pop() or "", *sorted({*_OTHER_RATE.findall(plain(market.rules))})])


def is_a_policy_rate(name: str) -> bool:
    return "rate" in name and words(_BANK.sub("", name)) <= _RATE_WORDS


def decided_change(market: Market) -> Range | None:
    """The changes, in basis points, with which a market on one meeting's decision wins."""
    found = _CHANGE.fullmatch(plain(market.title))
    if found is None or not market.neg_risk_group or not _is_one_decision(market.rules):
        return None
    if found["none"]:
        return between(0, 0)
    cuts, question = bool(found["cut"]), plain(market.question)
    if not _SAYS[cuts].search(question) or (found["size"] or "") not in question:
        return None
    size = Decimal(found["size"] or 0) * (-1 if cuts else 1)
    if found["size"] and not found["plus"]:
        return between(size, size)
    return (downwards if cuts else upwards)(size, strict=not size)


def rounds_to_steps(rules: str) -> bool:
    return bool(_ROUNDS_UP.search(plain(rules)))


@cached
def _is_one_decision(rules: str) -> bool:
    return bool(_ONE_DECISION.search(plain(rules)))
