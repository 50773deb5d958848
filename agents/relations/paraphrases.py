"""Puts wordings that mean the same into one form, so that readers need know only that one."""

import re

from agents.relations.dates import DATE, DAY, TIME, YEAR
from agents.relations.text import cached, fingerprint, words

_A_DEADLINE = rf"(?= (?:the )?(?:end of |{TIME}|{DATE}|(?:(?:listed|specified|stated|given) )?date\b))"
_DEADLINES = tuple(
    (re.compile(pattern), standard)
    for pattern, standard in (
        (rf"\b(?:year.end|eoy|end)[ -](?={YEAR})", "end of "),
        (
            rf"\b(?:(?:on|by|at) or (?:before|prior to)|on or by|not? later than){_A_DEADLINE}",
            "by",
        ),
        (rf"\b(?:prior to|ahead of|earlier than){_A_DEADLINE}", "before"),
        # Without "at any time", "until" says that something must last.
        (
            rf"\b(any ?(?:point|time)) (?:up to(?: and including)?|(?:up )?until|through){_A_DEADLINE}",
            r"\1 by",
        ),
        (rf"\b(by|before) the (?={DAY})", r"\1 "),
        (rf"\bbefore ({DATE}) (?:ends|is over|is out)\b", r"by end of \1"),
        (rf"\b(by {DATE}) at the latest\b", r"\1"),
    )
)
_HAS_A_SYNONYM = re.compile(
    r"end|eoy| or b|prior|late|ahead|earlier|until|through|up to|(?:by|ore) the | is o"
)
_SMALL_WORDS = re.compile(
    r"otherwise,? (?:this market|the market|it) (?:will resolve|resolves)(?: to)? '?no\b|\b(?:the|an?)\b"
)
_AUXILIARIES = words("will the a an be is are get gets does do has have officially")
# Rules that hold one of these leave part of their meaning to the question.
_DEFERS = re.compile(r"\b(?:listed|specified|stated|named|given|title|question|respective|other|either|or)\b")
_WORD = re.compile(r"[\w$€£%#<>+][\w.,%+]*")


@cached
def standard_deadlines(text: str) -> str:
    """The plain text with "prior to", "no later than" and the like turned into "before" and "by"."""
    if _HAS_A_SYNONYM.search(text):
        for pattern, standard in _DEADLINES:
            text = pattern.sub(standard, text)
    return text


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
