"""Elections: neg-risk events with one market for each party."""

from datetime import datetime, timedelta
from decimal import Decimal

from agents.markets.fees import FeeSchedule
from agents.venues.demo.contest import Contest, Episode, Heading, Question, Slot, draw
from agents.venues.demo.names import EASTERN, full_date, place, slug

FEES = FeeSchedule(Decimal("0.04"))
PARTIES = (
    "Harbour Party",
    "Civic Union",
    "Farmers' League",
    "Ratepayers' Alliance",
    "River Coalition",
    "Commons Party",
    "Renewal Front",
    "Orchard Party",
)
# Time for the last order of an episode to settle before its markets close.
CALLED_AFTER = timedelta(seconds=30)


def by_election(slot: Slot) -> Contest:
    """A count that is under way. Its prices go out of line, and minutes later the race is called."""
    random = slot.random
    number = slot.seed + slot.index
    name = f"{place(number)} Ward {number % 24 + 1} by-election"
    parties = random.sample(PARTIES, 4)
    odds = sorted((random.uniform(1, 5) for _ in parties), reverse=True)
    heading = Heading(f"{name} winner", slug(f"{name} {slot.at.date()}"), "politics", neg_risk=True)
    # Whoever has just started the desk needs longer over the first card.
    lasts = timedelta(minutes=3 if slot.index else 4)
    episode = Episode(
        slot.at, lasts, tuple(range(len(parties))), random.randrange(100, 150, 10), edge_cents=3
    )
    ends_at = slot.at.replace(minute=0, second=0, microsecond=0) + timedelta(hours=12)
    rules = (
        f"The {name} is held on {full_date(slot.at.astimezone(EASTERN))}.\n\n"
        'This market will resolve to "Yes" if the candidate of the named party takes the seat, and to "No" '
        "if anyone else does. It may resolve before its end date, once the returning officer calls the race."
    )
    return Contest(
        questions=_questions(heading, parties, f"win the {name}", rules, ends_at),
        odds=odds,
        ending=draw(random, odds),
        heats_at=slot.at + lasts,
        decided_at=slot.at + lasts + CALLED_AFTER,
        episodes=(episode,),
        fees=FEES,
    )


def assembly_election(slot: Slot) -> Contest:
    """A campaign of weeks. Its Other has no book, so buying every quoted YES is cheap and not safe."""
    random = slot.random
    day = slot.at.astimezone(EASTERN)
    name = f"{day.year} {place(slot.seed + slot.index * 3)} regional assembly election"
    parties = random.sample(PARTIES, 5)
    odds = [*sorted((random.uniform(1, 3) ** 3 for _ in parties), reverse=True), 2.0]
    heading = Heading(f"{name} winner", slug(name), "politics", neg_risk=True, augmented=True)
    rules = (
        f"The {name} is held on {full_date(day)}.\n\n"
        'This market will resolve to "Yes" if the named party holds more seats than any other once the count '
        'is certified, and to "No" otherwise. Between parties level on seats, the larger vote decides.'
    )
    other = Question(
        heading=heading,
        text=f"Will another party win the most seats in the {name}?",
        title="Other",
        rules=rules,
        wins=frozenset({len(parties)}),
        ends_at=slot.at,
        placeholder=True,
        extras={"negRiskOther": True},
    )
    return Contest(
        questions=(*_questions(heading, parties, f"win the most seats in the {name}", rules, slot.at), other),
        odds=odds,
        ending=draw(random, odds),
        heats_at=slot.at,
        decided_at=slot.at + timedelta(hours=6),
        fees=FEES,
    )


def _questions(
    heading: Heading, parties: list[str], feat: str, rules: str, ends_at: datetime
) -> tuple[Question, ...]:
    return tuple(
        Question(
            heading=heading,
            text=f"Will the {party} {feat}?",
            title=party,
            rules=rules,
            wins=frozenset({ending}),
            ends_at=ends_at,
        )
        for ending, party in enumerate(parties)
    )
