"""One reader for each family of markets.

To add one, write a module and list its `READER` below. Its `read` turns a market into claims, whose
`subject` holds all that two markets must share. Its `relate` gets the claims of one subject. `allows` names
the kinds of term in which it has already taken differences into account. If it looks at a new field of
`Market`, add that to `discovery._wording`, or a change to the field will go unnoticed.

A reader says nothing when:

- thresholds: the question, short name and rules disagree on the direction, or none gives one; the level is
  a rank, is to be avoided, ends a race, is a turning point ("back above") or is a law's limit.
- deadlines: more time could undo a YES ("remains", "the most", "unless"), a state has no word that reaching
  it once is enough, a period may be judged as a whole ("in Q1") or is counted back from the deadline, or
  title and rules give different dates.
- candles: the YES sentence holds an unknown word, only one market is on a perpetual or a future, or one has
  an unknown sentence that the other lacks.
- figures: the subjects, units or source links differ, only one adjusts or revises the figure, or the market
  can settle without it.
- brackets, three_ways: there is a gap, a way out that has no market of its own, or room for new markets.
- games: the start times differ, the rules count different play, a line can push, or a win has a further
  condition.
- lines: the rules differ in more than the line.
- stages, origins: the season is unclear, the competitions differ, the condition has an unknown word, or a
  winner could skip the stage. Relegation is left alone, since it can be a punishment.
- places: one entrant can hold two places, as a company can with two models, or places can be shared.
- elections: the rounds differ, the condition has an unknown word, or the most votes may not win the office.
- rates: a market counts net moves, or only some moves, or is unclear on emergency ones where that matters.
- futures, posts: the markets differ in a sentence that says what counts.
- directions: any sentence is unknown, as one on averages is, or the clocks change within the window.
- duplicates: the words depend on the event or on the day of listing.
"""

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
