"""One reader for each family of markets."""

from typing import Any

from agents.relations.claims import Reader, Term
from agents.relations.readers import (
    brackets,
    candles,
    deadlines,
    directions,
    duplicates,
    elections,
    figures,
    futures,
    games,
    lines,
    neg_risk,
    origins,
    places,
    posts,
    rates,
    stages,
    three_ways,
    thresholds,
)

# Within a row, a market goes to the first reader that understands it: the one that knows most about it.
READERS: tuple[tuple[Reader[Any], ...], ...] = (
    (neg_risk.READER,),
    (brackets.READER,),
    (games.READER, lines.READER, candles.READER, figures.READER, thresholds.READER, deadlines.READER),
    (directions.READER, futures.READER, posts.READER, rates.READER, elections.READER, stages.READER),
    (three_ways.READER, origins.READER, places.READER),
    (duplicates.READER,),
)


def allowed_differences(reader: str) -> tuple[Term, ...]:
    """The kinds of term in which this reader has already allowed for differences between its markets."""
    return next((known.allows for row in READERS for known in row if known.name == reader), ())
