"""Markets on one game. Each wins in a set of the game's possible scores, which relates them all at once."""

from agents.relations.claims import Reader
from agents.relations.games.reading import read
from agents.relations.games.relating import relate
from agents.relations.phrasebooks.games import PHRASEBOOK

READER = Reader(
    "games", read, relate, allows=("measure", "cancellation"), most_readings=200, phrasebook=PHRASEBOOK
)
