"""Over/under and handicap ladders on anything in a game besides its score: kills, corners, a player."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from agents.markets.market import Market
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.phrasebooks.lines import PHRASEBOOK
from agents.relations.ranges import upwards
from agents.relations.relation import Relation
from agents.relations.text import condition_for, fingerprint, is_yes_no, plain, sentences, words_only_in_title

_NUMBER = r"\d{1,4}(?:\.\d{1,2})?"
_TOTAL = re.compile(rf"\b(?:o/u|over/under|over) ({_NUMBER})(?![\d,%]|\.\d)")
_HANDICAP = re.compile(rf"\(([-+]{_NUMBER})\)")
_COMPARED = re.compile(
    rf"(?:(?<=than )|(?<=exceeds )|(?<=least )|(?<=exactly )){_NUMBER}\b"
    rf"|\b{_NUMBER}(?= (?:\w+ )?or (?:more|fewer|less)\b)"
)
_MORE = re.compile(r"\b(?:or more|more than|greater than|exceeds?|at least|beyond|over \d)")
_LESS = re.compile(r"\b(?:less|fewer|not|loses?)\b")


def read(market: Market) -> list[Claim]:
    if market.neg_risk_group:
        return []
    question, first = plain(market.question), plain(market.labels[0])
    over = first.partition(" ")[0] == "over"
    if over or (is_yes_no(market) and market.sports_type):
        pattern, winner, side = _TOTAL, "over" if over else "yes", ""
    elif not is_yes_no(market):
        pattern, winner, side = _HANDICAP, first, first
    else:
        return []
    lines = [Decimal(text) for text in pattern.findall(question)]
    if not lines or len({abs(line) for line in lines}) > 1:
        return []
    # Only the side that gives points is read: the rules for the other have no settled wording.
    level = -lines[0] if side else lines[0]
    rules = _rules_without_line(market, winner, level) if level > 0 else None
    if rules is None:
        return []
    subject = (
        (market.event.id, market.game_starts_at, market.sports_type, side),
        (fingerprint(pattern.sub("#", question)), fingerprint(rules), words_only_in_title(market)),
    )
    values = upwards(level, strict=True)
    return [Claim(Bet.on(market), subject, values, values)]


def _rules_without_line(market: Market, winner: str, level: Decimal) -> str | None:
    """The rules with the line left out, if they say that the first outcome wins by passing it."""
    labels = (winner, plain(market.labels[0]))
    clause = next(filter(None, (condition_for(label, market.rules) for label in labels)), "")
    if not _MORE.search(clause) or _LESS.search(clause):
        return None
    if any(abs(Decimal(text) - level) > 1 for text in _COMPARED.findall(clause)):
        return None
    # Each number becomes its distance from the line, so that siblings match only if they round alike.
    restated = {text: f"# {Decimal(text) - level:+}" for text in _COMPARED.findall(clause)}
    line = re.compile(rf"(?<![\d.]){re.escape(str(level))}(?!\d)")
    # A sentence that quotes the line is a worked example, and its other numbers follow from the line.
    return " ".join(
        re.sub(_NUMBER, "#", sentence)
        if clause not in sentence and level % 1 and line.search(sentence)
        else _COMPARED.sub(lambda found: restated.get(found[0], found[0]), sentence)
        for sentence in sentences(market.rules)
    )


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    return ladder(claims, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    return f"Their rules differ only in the line, and a count {narrow.possibly} is {wide.possibly}."


READER = Reader("lines", read, relate, phrasebook=PHRASEBOOK)
