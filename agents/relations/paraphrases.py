"""Puts wordings that mean the same into one form, so that readers need know only that one."""

import re
from dataclasses import replace

from agents.markets.market import Market
from agents.relations.dates import DATE, DAY, MONTH, MONTHS, PERIOD, TIME, YEAR
from agents.relations.ordinals import NUMBER, number_of
from agents.relations.text import cached, fingerprint, has_digit, plain, words

_A_DEADLINE = rf"(?= (?:the )?(?:end of |{TIME}|{DATE}|(?:(?:listed|specified|stated|given) )?date\b))"
_DEADLINES = tuple(
    (re.compile(pattern), standard)
    for pattern, standard in (
        (rf"\b(?:year.end|eoy|end)[ -](?={YEAR})", "end of "),
        (
            rf"\b(?:(?:on|by|at) or (?:before|prior to)|on or by|not? later than){_A_DEADLINE}",
            "by",
        ),
        (rf"\b(?:prior to|ahead of|(?:earlier|sooner) than){_A_DEADLINE}", "before"),
        # Without "at any time", "until" says that something must last.
        (
            rf"\b(any ?(?:point|time)) (?:up to(?: and including)?|(?:up )?until|through){_A_DEADLINE}",
            r"\1 by",
        ),
        (rf"\b(?:by|before) the deadline of(?= {DAY})", "by"),
        # The hour moves in front, where it stays in the wording that two markets must share.
        (rf"\bby (?:the )?(midnight|close of business|end of day)(?: et)? on(?= {DAY})", r"\1: by"),
        (rf"\b(by|before|and) (?:the|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?) (?={DAY})", r"\1 "),
        (rf"\bby the (?:last|final) day of (?={DATE})", "by end of "),
        (rf"\bby eod (?:on )?(?={DAY})", "by "),
        (rf"\bwithin (?={PERIOD})", "in "),
        (rf"\bbetween now and{_A_DEADLINE}", "by"),
        (rf"\b(from {DAY},?) up to(?: and including)?{_A_DEADLINE}", r"\1 to"),
        (rf"\bbefore ({DATE}) (?:ends|is over|is out)\b", r"by end of \1"),
        (rf"\b(by {DATE}) at the latest\b", r"\1"),
    )
)
_HAS_A_SYNONYM = re.compile(
    r"end|eoy| or b|prior|late|ahead|earlier|until|through|up to|midnight|day|eod|within|now|sooner"
    r"|(?:by|ore) the | is o"
)
# A day that could be a month is left alone, since 4/5 is read both ways.
_OTHER_DATE = re.compile(
    rf"\b(?:(?P<month>0?[1-9]|1[0-2])/(?P<day>1[3-9]|2\d|3[01])/(?P<year>{YEAR})"
    rf"|(?:the )?(?P<nth>\d\d?)(?:st|nd|rd|th) of (?P<name>{MONTH})"
    r"|the (?P<quarter>first|second|third|fourth) quarter(?= of 20))"
)
_LEVELS = {
    **dict.fromkeys(("no fewer than", "no less than", "no lower than", "a minimum of"), "at least"),
    **dict.fromkeys(("no more than", "no higher than", "no greater than", "a maximum of"), "at most"),
    **dict.fromkeys(("north of", "in excess of"), "more than"),
    "south of": "less than",
    **{f"{verb} as high as": "hit (high)" for verb in ("trade", "go", "get")},
    **{f"{verb} as low as": "dip to" for verb in ("trade", "go", "get")},
    **{f"{verb} to": "climb to" for verb in ("rally", "surge", "soar", "jump")},
    "get to": "hit",
    **dict.fromkeys(("top", "tops", "eclipse", "eclipses"), "exceed"),
    **dict.fromkeys(("break", "breaks", "cross", "crosses"), "hit"),
    **{f"{verb} to": "dip to" for verb in ("crash", "crashes", "plunge", "slide", "tumble", "decline")},
}
# The single verbs only before money, since "top 10" is a rank.
_OTHER_LEVEL = re.compile(
    rf"\b(?:(?:{'|'.join(each for each in _LEVELS if ' ' in each)})(?= (?:[$€£]?\d|{NUMBER}|the ))"
    rf"|(?<!the )(?:{'|'.join(each for each in _LEVELS if ' ' not in each)})(?= [$€£]\d))"
)
_NUMBER_IN_WORDS = re.compile(
    rf"(?:(?<=at least )|(?<=at most )|(?<= than ))(?!\d){NUMBER}(?![- ](?:of|hundred|thousand"
    r"|third|half)\b|-)"
    rf"|(?<!-)(?!\d){NUMBER}(?= or (?:more|fewer)\b)"
)
_SMALL_WORDS = re.compile(
    r"otherwise,? (?:this market|the market|it) (?:will resolve|resolves)(?: to)? '?no\b|\b(?:the|an?)\b"
)
_AUXILIARIES = words("will the a an be is are get gets does do has have officially")
# Rules that hold one of these leave part of their meaning to the question.
_DEFERS = re.compile(r"\b(?:listed|specified|stated|named|given|title|question|respective|other|either|or)\b")
_HEADLINE = re.compile(
    r"(?!wh|how )([^:?]{1,60}?) (?:to (win|reach|make|finish|qualify|advance)"
    r"|(win|reach|make|finish|advance)e?s) "
)
_WORD = re.compile(r"[\w$€£%#<>+][\w.,%+]*")


@cached
def standard_deadlines(text: str) -> str:
    """The plain text with "prior to", "no later than" and the like turned into "before" and "by"."""
    if "/20" in text or " of " in text:
        text = _OTHER_DATE.sub(_standard_date, text)
    if _HAS_A_SYNONYM.search(text):
        for pattern, standard in _DEADLINES:
            text = pattern.sub(standard, text)
    return text


def _standard_date(found: re.Match[str]) -> str:
    if found["quarter"]:
        return f"q{number_of(found['quarter'])}"
    if found["name"]:
        return f"{found['name']} {found['nth']}"
    return f"{MONTHS[int(found['month']) - 1]} {found['day']}, {found['year']}"


def with_standard_levels(market: Market) -> Market:
    """The market with "north of", "no fewer than five" and the like turned into the usual comparisons."""
    question = plain(market.question)
    if not (
        _OTHER_LEVEL.search(question) or (not has_digit(market.title) and _NUMBER_IN_WORDS.search(question))
    ):
        return market
    title = plain(market.title)
    if re.fullmatch(NUMBER, title):
        title = str(number_of(title))
    return replace(
        market, question=_levels(question), rules=_levels(plain(market.rules)), title=_levels(title)
    )


def _levels(text: str) -> str:
    text = _OTHER_LEVEL.sub(lambda found: _LEVELS[found[0]], text)
    return _NUMBER_IN_WORDS.sub(lambda found: str(number_of(found[0])), text)


def as_a_will_question(question: str) -> str:
    """The plain question, with "Alder to win?" and "Alder wins?" turned into "will alder win?"."""
    if question.startswith("will "):
        return question
    found = _HEADLINE.match(question)
    return f"will {found[1]} {found[2] or found[3]} {question[found.end() :]}" if found else question


@cached
def gist_of_rules(rules: str) -> bytes:
    """The same for plain rules that differ only in punctuation, articles or a closing "Otherwise, No"."""
    return fingerprint(_SMALL_WORDS.sub(" ", rules))


def gist_of_question(question: str, condition: str) -> tuple[str, ...]:
    """The question's words in order, without its grammar. Empty where the condition says them all itself."""
    asked = _stems(question)
    repeated = not _DEFERS.search(condition) and {*asked} <= {*_stems(condition), "to"}
    return () if repeated else asked


def _stems(text: str) -> tuple[str, ...]:
    found = (word.rstrip(".,") for word in _WORD.findall(text))
    return tuple(_stem(word) for word in found if word not in _AUXILIARIES)


def _stem(word: str) -> str:
    """The same for "launch" and "launches". "Launched" stays apart, since it may be a passive."""
    return word.removesuffix("s").removesuffix("e") if len(word) > 3 else word
