"""The venue's wording for markets on a game's score.

Most passages are safe in some templates only: "a tie pays 50-50" suits a winner, and would break a total.
So each pattern records in a slot which templates have it, and one template must have all of a market's.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import and_

from agents.markets.market import Market
from agents.relations.games.fixtures import maps_at_most
from agents.relations.phrasebook import Phrasebook, Slots
from agents.relations.phrasebooks import fights, series, sports, team_sports, tennis
from agents.relations.phrasebooks.sports import Template
from agents.relations.text import plain

_TEMPLATES = (*team_sports.TEMPLATES, *series.TEMPLATES, *tennis.TEMPLATES, *fights.TEMPLATES)
# Followed by a bit mask of templates.
_SUITS = "own_suits_"


def _tagged(patterns_of: Callable[[Template], Sequence[str]]) -> list[str]:
    suited: defaultdict[str, int] = defaultdict(int)
    for number, template in enumerate(_TEMPLATES):
        for pattern in patterns_of(template):
            suited[pattern] |= 1 << number
    return [f"(?:{pattern})(?P<{_SUITS}{mask}_>)" for pattern, mask in suited.items()]


def _bears_out(market: Market, slots: Slots) -> bool:
    return (
        _suit_one_template(tuple(slots))
        and sports.line_agrees(slots)
        and sports.dates_agree(market, slots)
        and all(int(most) == maps_at_most(market) for most in slots.get("own_best_of", ()))
        and _short_names_agree(market, slots)
    )


@lru_cache(maxsize=512)
def _suit_one_template(slots: tuple[str, ...]) -> bool:
    return bool(reduce(and_, (int(slot[len(_SUITS) : -1]) for slot in slots if slot.startswith(_SUITS))))


def _short_names_agree(market: Market, slots: Slots) -> bool:
    """Whether a fighter's surname is the one in the question, and each team's initials are its own."""
    if any(f"{surname} win " not in plain(market.question) for surname in slots.get("own_surname", ())):
        return False
    return all(
        _abbreviates(short, market.labels[place]) and not _abbreviates(short, market.labels[1 - place])
        for place, slot in enumerate(("own_first_short", "own_second_short"))
        for short in slots.get(slot, ())
    )


def _abbreviates(short: str, name: str) -> bool:
    """Whether its letters come in order in the name, from the start of one of the name's words."""
    letters, words = short.replace(".", "").rstrip("0123456789") or short, plain(name).split()
    rests = (iter("".join(words[start:])) for start, word in enumerate(words) if word[0] == letters[0])
    return any(all(letter in rest for letter in letters) for rest in rests)


PHRASEBOOK = Phrasebook(
    questions=_tagged(lambda template: [template.question]),
    titles=_tagged(lambda template: [template.title or template.question]),
    labels=_tagged(lambda template: [template.labels]),
    conditions=_tagged(lambda template: [template.condition]),
    harmless=(
        *_tagged(lambda template: template.sentences),
        *sports.INTRODUCTIONS,
        *sports.SOURCES,
        *sports.NAME_MATCHING,
    ),
    sources=sports.SOURCE_FIELD,
    names=sports.names,
    bears_out=_bears_out,
)
