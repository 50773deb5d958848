"""Markets' rules side by side, with the words that differ marked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from agents.markets.market import Market

# Runs of text, and whether each differs from the text that it is compared with.
Runs = list[tuple[str, bool]]


@dataclass(frozen=True)
class Wording:
    """One text of rules, and the markets that share it to the letter."""

    markets: list[Market]
    runs: Runs


def compare(markets: Sequence[Market]) -> list[Wording]:
    """Mark how each rules text differs from the first, and the first from the second."""
    sharing: dict[str, list[Market]] = {}
    for market in markets:
        sharing.setdefault(f"{market.rules}\n\n{market.resolution_source}".strip(), []).append(market)
    texts = list(sharing)
    others = [*texts[1:2], *[texts[0]] * len(texts)] if texts else []
    return [Wording(sharing[text], marked(text, other)) for text, other in zip(texts, others, strict=False)]


def marked(text: str, other: str) -> Runs:
    ours, theirs = _words(text), _words(other)
    matcher = SequenceMatcher(None, [word.strip() for word in ours], [word.strip() for word in theirs])
    # Words that only the other text has leave a caret, or a dropped clause would show in neither.
    return [
        ("‸" if change == "insert" else "".join(ours[start:end]), change != "equal")
        for change, start, end, _, _ in matcher.get_opcodes()
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"\S+\s*", text)
