"""Where a champion is from: a World Cup winner's continent, or a European cup winner's country."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from agents.markets.market import Market
from agents.relations import competitions
from agents.relations.claims import Bet, Reader, implication
from agents.relations.entrants import CONTINENT, HOME_COUNTRY, entrant
from agents.relations.readers import stages
from agents.relations.relation import Relation
from agents.relations.text import is_yes_no, plain

_ORIGINS = {
    "world cup": CONTINENT,
    **dict.fromkeys(("champions league", "europa league", "conference league"), HOME_COUNTRY),
}
_MENTIONS_ONE = re.compile(r"world cup|league|ucl")
_QUESTION = re.compile(
    r"will (?:an? (?:team|club|country|nation) from )?(?P<place>[a-z ]{1,30}?) "
    r"(?:win (?P<what>.+?)|be (?P<what_else>.+) (?:winner|champion))\??"
)
_ASKS_FOR_THE_ORIGIN = re.compile(
    r"\b(?:continent|home (?:nation|country)) of the (?:\w+ that wins|.{1,60} (?:winner|champion))"
    r"|\byes if an? (?:team|club|country|nation) from [a-z ]{1,30} wins\b"
)
# A confederation is no continent: Australia plays in Asia's.
_ANOTHER_MAP = re.compile(r"\b(?:confederation|association|concacaf|conmebol|afc|caf|coach|manager|owner)")


@dataclass(frozen=True, slots=True)
class Origin:
    bet: Bet
    # The competition, its season and the place.
    subject: tuple[str, int, object, str]
    cut_off: date
    # None for the market on the place itself.
    team: stages.Stage | None = None


def read(market: Market) -> list[Origin]:
    if market.sports_type or not _MENTIONS_ONE.search(question := plain(market.question)):
        return []
    opening = competitions.opening_of(market.rules)
    if _ASKS_FOR_THE_ORIGIN.search(opening):
        return _place(market, competitions.with_usual_names(question), opening)
    return [
        Origin(stage.bet, (entry.competition, entry.year, entry.terms, place), stage.cut_off, stage)
        for stage in stages.read(market)
        if stage.feat.scale is stages.Scale.TITLE
        and (place := _ORIGINS.get((entry := stage.subject).competition, {}).get(entry.entrant))
    ]


def _place(market: Market, question: str, opening: str) -> list[Origin]:
    found = _QUESTION.fullmatch(question)
    if found is None or not is_yes_no(market) or _ANOTHER_MAP.search(plain(market.rules)):
        return []
    written = found["what"] or found["what_else"]
    name, year = competitions.bare_name(written), competitions.season_of(market, written)
    if not year or name not in opening or stages.is_another_contest(opening):
        return []
    subject = name, year, stages.terms_of(name, name, market.rules), entrant(found["place"])
    return [Origin(Bet.on(market), subject, competitions.cut_off(market.rules))]


def relate(origins: Sequence[Origin]) -> Iterator[Relation]:
    for place in (each for each in origins if each.team is None):
        for team in (each.team for each in origins if each.team):
            name, home = team.subject.entrant.title().replace("Usa", "USA"), place.subject[-1].title()
            reason = f"If {name} wins it, the winner is from {home}."
            yield implication(*stages.with_delay(team, place.bet, place.cut_off), reason)


READER = Reader(
    "origins", read, relate, allows=("source", "time", "measure", "cancellation"), most_readings=100
)
