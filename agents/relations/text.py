"""A market's wording, in the form in which readers compare it."""

import hashlib
import re
from decimal import Decimal
from functools import lru_cache

from agents.markets.market import Market
from agents.relations.amounts import ANY_AMOUNT, amounts

_PUNCTUATION = {
    "\N{LEFT SINGLE QUOTATION MARK}": "'",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{LEFT DOUBLE QUOTATION MARK}": "",
    "\N{RIGHT DOUBLE QUOTATION MARK}": "",
    '"': "",
    "\t": " ",
    "\N{NO-BREAK SPACE}": " ",
    "\N{NARROW NO-BREAK SPACE}": " ",
    "\N{EN DASH}": "-",
    "\N{EM DASH}": "-",
    "\N{MINUS SIGN}": "-",
    "\N{NON-BREAKING HYPHEN}": "-",
}
_FULL_STOP = re.compile(
    r"\.(?= |$)(?! (?:f[ck]|f?s[cv]|ffc)\b)(?<!\b[a-z]\.)(?<!\b(?:vs|jr|sr|st|mr|dr|co)\.)"
    r"(?<!\b(?:inc|ltd|jan|feb|aug|sep|oct|nov|dec)\.)(?<!\b(?:corp|sept)\.)(?: |$)"
)
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|[<>≤≥%$€£+#@↑↓]|-(?=\$?\d)")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d_]+")
_RESOLVES_YES = re.compile(r"\bresolve[sd]? (?:immediately )?(?:to |as )?'?yes\b")
_RESOLVES_TO = re.compile(r"(?:this market|the market|each market|\bit) (?:will resolve|resolves) to ")
# What a short name may hold without naming a subject of its own: units and comparisons.
_FILLER = re.compile(
    r"[kmbt]|bn|thousand|[mb]illion|trillion|by|before|in|end|of|the|or|more|less|over|under|above|below"
    r"|o|u|times?|st|nd|rd|th"
)
_BY_DEFAULT = re.compile(r"^(?:otherwise|if not\b)|\byes'?,? (?:unless|otherwise)\b")
_POINTS_TO_EVENT = re.compile(r"\bthis event\b|\bevent(?:'s)? (?:title|name)\b|\btitle of the event\b")
_POINTS_ELSEWHERE = re.compile(r"\bthis (?!market|date|year|time)|(?<!\bin )\bthe event\b")
_RUNGS = r"(?:strikes?|rungs?|levels?|thresholds?|prices?|markets?|options?|outcomes?)"
_ONE_RUNG_PAYS = re.compile(
    r"\b(?:only (?:the )?(?:\w+est|first|last|one)|at most one) "
    rf"(?:\w+ ){{0,2}}?{_RUNGS}\b.{{0,80}}\b(?:pay|resolve|win)"
    rf"|\b(?:lower|higher|other|remaining) {_RUNGS} (?:will |then )*(?:resolve|settle|lose|pay)"
)

# Siblings mostly share their rules and arrive together, so a small cache serves.
cached = lru_cache(maxsize=512)


def in_order(first: str, then: str) -> str:
    """A pattern for `first` and, later on its line, `then`.

    A plain `first.*then` would search the rest of the line again from each `first`, in quadratic time.
    """
    return rf"(?m:^)(?>.*?(?:{first})).*(?:{then})"


@cached
def plain(text: str) -> str:
    """Lower case, with single spaces, plain dashes and no double quotes. Paragraphs stay apart."""
    for mark in '"\t' if text.isascii() else _PUNCTUATION:
        if mark in text:
            text = text.replace(mark, _PUNCTUATION[mark])
    if text.isprintable() and "  " not in text:
        return text.lower().strip()
    lines = [line.strip() for line in text.lower().splitlines() if line and not line.isspace()]
    text = "\n".join(lines)
    return "\n".join([" ".join(line.split()) for line in lines]) if "  " in text else text


@cached
def sentences(rules: str) -> tuple[str, ...]:
    return split_sentences(plain(rules))


def split_sentences(text: str) -> tuple[str, ...]:
    """The sentences of a text that is already plain."""
    return tuple([sentence for line in text.split("\n") for sentence in _split_line(line)])


@lru_cache(maxsize=2048)
def _split_line(line: str) -> tuple[str, ...]:
    return tuple(filter(None, _FULL_STOP.split(line)))


@cached
def yes_clause(rules: str) -> str:
    """The first sentence that says when the market resolves YES, or nothing."""
    return next(
        (sentence for sentence in sentences(rules) if "yes" in sentence and _RESOLVES_YES.search(sentence)),
        "",
    )


def is_yes_by_default(rules: str) -> bool:
    """Whether YES is what is left when nothing happens, which turns every ladder round."""
    return bool(_BY_DEFAULT.search(yes_clause(rules)))


def leans_on_event(market: Market) -> bool:
    """Whether it says "this event" or the like, and so means something else in another event."""
    wording = f"{plain(market.question)} {yes_clause(market.rules)}"
    return bool(_POINTS_ELSEWHERE.search(wording)) or _points_to_event(market.rules)


@cached
def _points_to_event(rules: str) -> bool:
    return "event" in plain(rules) and bool(_POINTS_TO_EVENT.search(plain(rules)))


@cached
def depends_on_other_rungs(rules: str) -> bool:
    """Whether the rules let one rung's result decide another's, as when only the highest one pays."""
    return bool(_ONE_RUNG_PAYS.search(plain(rules)))


def words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def condition_for(label: str, rules: str) -> str:
    """What must happen for the market to resolve to this plain label, or nothing."""
    for sentence in sentences(rules):
        found = _RESOLVES_TO.search(sentence) if "resolve" in sentence else None
        if found is None:
            continue
        before, verdict = sentence[: found.start()], sentence[found.end() :]
        # Compared as text, because a label can hold an "if" of its own, as Danish clubs' names do.
        for written in (label, f"'{label}'"):
            if not before and verdict.startswith(f"{written} if "):
                return verdict[len(written) + len(" if ") :]
            if before.startswith("if ") and verdict == written:
                return before.removeprefix("if ").rstrip(", ")
    return ""


def has_digit(text: str) -> bool:
    return bool(_DIGIT.search(text))


def is_yes_no(market: Market) -> bool:
    return (market.labels[0].lower(), market.labels[1].lower()) == ("yes", "no")


@cached
def fingerprint(text: str) -> bytes:
    """The same for two plain texts that differ only in punctuation."""
    words = " ".join(_TOKEN.findall(text))
    return hashlib.blake2b(words.encode(errors="replace"), digest_size=16).digest()


def words_only_in_title(market: Market, title: str | None = None) -> frozenset[str | Decimal]:
    """The words and numbers that the short name adds to the question. Related markets share them.

    A reader that has accounted for part of the plain short name passes the rest as `title`.
    """
    title, question = plain(market.title) if title is None else title, plain(market.question)
    added = {word for word in words(title) - words(question) if not _FILLER.fullmatch(word)}
    written = set(_TOKEN.findall(question))
    new = (text for text in ANY_AMOUNT.findall(title) if text not in written)
    numbers = set(amounts(" ".join(new)))
    return frozenset(added | (numbers and numbers - set(amounts(question))))


def blank(text: str, span: tuple[int, int], mark: str) -> str:
    return f"{text[: span[0]]} {mark} {text[span[1] :]}"
