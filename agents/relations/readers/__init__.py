"""One reader for each family of markets."""

from typing import Any

from agents.relations.claims import Reader, Term
from agents.relations.readers import (
    brackets,
    candles,
    deadlines,
    duplicates,
    figures,
    games,
    lines,
    neg_risk,
    stages,
    thresholds,
)

# Within a row, a market goes to the first reader that understands it: the one that knows most about it.
READERS: tuple[tuple[Reader[Any], ...], ...] = (
    (neg_risk.READER,),
    (brackets.READER,),
    (games.READER, lines.READER, candles.READER, figures.READER, thresholds.READER, deadlines.READER),
    (stages.READER,),
    (duplicates.READER,),
)


def allowed_differences(reader: str) -> tuple[Term, ...]:
    """The kinds of term in which this reader has already allowed for differences between its markets."""
    return next((known.allows for row in READERS for known in row if known.name == reader), ())
