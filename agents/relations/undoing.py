"""Whether more time can undo a YES. Only what stays done makes a ladder of deadlines."""

import re

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.paraphrases import standard_deadlines
from agents.relations.text import cached, in_order, is_yes_by_default, plain, sentences, yes_clause
from agents.relations.windows import Timing

# More time makes these harder to meet, not easier.
_MUST_LAST = re.compile(
    r"\b(?:no|not|none|nothing|never|neither|fails?|avoids?|survives?|remain(?:s|ed)?|stay(?:s|ed)?|still"
    r"|continues?|keeps?"
    r"|continuously|throughout|uninterrupted|every|exactly|only|without|zero|yet to|unable|intact|maintains?"
    r"|retains?|(?:entire|whole|full) (?:period|time|window|duration|month|year)|at all times"
    r"|(?:is|are|be|go|goes) un(?!(?:veil|seal|bann|lock|cover|seat|block|schedul)ed)[a-z]+(?:ed|en)"
    r"|nobody|dodges?|evades?|escapes? (?!from)\w+|lacks?|misses|(?:holds?|lasts?)(?= by\b)"
    r"|the (?:sole|last)\b(?! (?:trading|business|day))|will (?:all|each|a majority of)"
    r"|the same (?:by|in|between)|\w+-free)\b(?! (?:longer|later))|n't\b"
)
_NUMBER = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten)"
# A count can grow past a range, or past a number that has no "or more".
_CLOSED_COUNT = re.compile(
    r"(?<![\w.-])\d[\d,.]{0,40}[%kmb]? ?(?:-|to|and) ?\$?\d|\b(?:up to \$?\d|just one|a single)"
    rf"|(?:\b(?:be|have|has|are|makes?|^will) {_NUMBER} (?!o[rf]\b)|^one (?!o[rf]\b)"
    rf"|\btwice\b|\b{_NUMBER} times\b)(?!.* or more\b)"
)
# "Be profitable" describes a period, where "be arrested" happens in it.
_STATE = re.compile(r"\bbe (?!an? |\w+(?:ed|en)\b|out\b)")
# A lead can be lost again.
_CONTEST = re.compile(r"\b(?:than|above|ahead|beats?|flips?|out(?:scor|sell|rais|gross|poll|earn)\w*)\b")
# These judge the window as a whole, so a win in part of it proves nothing.
_TALLIES = re.compile(
    r"\b(?:most|fewer|fewest|less|under|below|average|net|best|worst|top|largest|biggest|highest"
    r"|lowest|leads?"
    r"|hottest|coldest|warmest|richest|longest|fastest|(?:out|under)performs?|as of)\b"
)
_COMPARES = re.compile(
    r"\b(?:more|than|up|down|higher|lower|increases?|decreases?|gains?|total|change"
    r"|beats?|positive|negative|green|red|rises?|falls?|grows?|exceeds?|above|over)\b"
)
_AT_ANY_TIME = re.compile(r"\b(?:at|for|on) any\b|\bif (?:any|one or more)\b")
_ONCE = (
    r"\b(?:at|for) any (?:point|time|moment|length|amount|period)\b|\b(?:immediately|as soon as|becomes?)\b"
)
_DISREGARDING = r"\b(?:regardless of|even if)\b"
_ONCE_IS_ENOUGH = re.compile(f"{_ONCE}|{_DISREGARDING}")
_COUNTS_AT_ONCE = re.compile(_ONCE)
_DISREGARDED = re.compile(f"{_DISREGARDING}.*")
# A period that is counted back from the deadline moves with it, so a later one does not hold an earlier.
_ROLLS = re.compile(
    r"\b(?:days?|weeks?|months?|hours?) (?:of|before|preceding|prior to|leading up to|ending on) "
    r"(?:this market's|the (?:(?:specified|listed|stated|resolution|end) (?:date|time ?frame)|deadline))"
)
_LOOKS_AT_THE_END = re.compile(
    r"\b(?:at|as of) the (?:deadline|end of the (?:period|window|time ?frame))\b|\bsnapshot\b"
    r"|\bnot resolve early\b|\bonly the (?:last|latest|final|most recent)\b"
    rf"|\b(?:checked|measured|taken|values?|prices?|standings?|status) (?:on|as of) {dates.DAY}"
)
_UNDONE = re.compile(
    in_order(
        r"\b(re(?:open|peal|vers|scind|vok|instat)|overturn|lift(?=ed)|withdraw(?=n)|again\b"
        r"|(?:later|subsequently|then) (?:lost|retaken|closed|cancel|dropped|removed)|^\w+ or more\b)",
        r"\b(?:resolves? (?:this market )?to '?no|not (?:count|qualify))\b",
    )
)


def happens_once(market: Market) -> bool:
    """Whether YES asks for something to happen, as opposed to not happening or lasting to the end."""
    condition = standard_deadlines(yes_clause(market.rules)).partition("otherwise")[0]
    return not (
        is_yes_by_default(market.rules)
        or _MUST_LAST.search(f"{standard_deadlines(plain(market.question))} {condition}")
        or _must_still_hold(market)
    )


def can_be_overshot(timing: Timing) -> bool:
    return bool(_CLOSED_COUNT.search(f"{timing.question} {timing.title}"))


def judged_at_the_end(market: Market, timing: Timing) -> bool:
    """Whether the window may be judged as a whole, so that a YES in part of it proves nothing."""
    clause = yes_clause(market.rules)
    if _AT_ANY_TIME.search(clause):
        return False
    wording = f"{timing.question} {standard_deadlines(clause)}"
    if _TALLIES.search(wording):
        return True
    if not timing.cumulative:
        return bool(timing.whole or _COMPARES.search(wording) or _STATE.search(timing.question))
    # "By" does not say whether a state must have been reached or must still hold, so the rules have to.
    can_end = _STATE.search(timing.question) or _CONTEST.search(timing.question)
    return bool(can_end) and not _ONCE_IS_ENOUGH.search(plain(market.rules))


def _must_still_hold(market: Market) -> bool:
    """Whether any sentence looks at how things stand at the deadline, or lets a YES be taken back."""
    # A repeal undoes nothing where it is the very thing that is asked about.
    return any(words not in plain(market.question) for words in _second_looks(market.rules))


@cached
def _second_looks(rules: str) -> tuple[str, ...]:
    found = _ROLLS.findall(plain(rules))
    for sentence in sentences(rules):
        if not _COUNTS_AT_ONCE.search(sentence):
            regarded = _DISREGARDED.sub("", sentence)
            found += _LOOKS_AT_THE_END.findall(regarded) + _UNDONE.findall(regarded)
    return tuple(found)
