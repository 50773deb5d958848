"""Ladders of "by" dates. Ending n is that the thing happens just in time for the nth of them."""

from datetime import UTC, datetime, timedelta

from agents.venues.demo.contest import Contest, Episode, Heading, Question, Slot, draw
from agents.venues.demo.elections import CALLED_AFTER
from agents.venues.demo.names import EASTERN, PLACES, eastern, full_date, month_day, place, slug

RUNGS = 4
REPAIRS = ("ferry terminal", "swing bridge", "ring road", "funicular", "canal lock", "airfield", "pier")
PROJECTS = ("tram line", "harbour tunnel", "concert hall", "rail station", "flood barrier")


def reopening(slot: Slot) -> Contest:
    """Repairs that are all but done. An earlier date is bid above a later one, and then the news comes."""
    number = slot.seed + slot.index
    subject = f"the {place(number + PLACES // 2)} {REPAIRS[number % len(REPAIRS)].title()}"
    random = slot.random
    odds = [random.uniform(5, 9), *(random.uniform(0.6, 1) for _ in range(RUNGS - 1)), random.uniform(2, 4)]
    rung = random.randrange(RUNGS - 1)
    starts_at, lasts = slot.at + timedelta(minutes=1), timedelta(minutes=3)
    return Contest(
        questions=_ladder(subject, "reopen", _deadlines(slot.at)),
        odds=odds,
        ending=0,
        heats_at=starts_at + lasts,
        decided_at=starts_at + lasts + CALLED_AFTER,
        episodes=(Episode(starts_at, lasts, (rung,), random.randrange(100, 150, 10), 2, cover=rung + 1),),
    )


def opening(slot: Slot) -> Contest:
    """A building project, whose dates lapse one by one until it opens."""
    number = slot.seed + slot.index
    deadlines = _deadlines(slot.at)
    odds = [slot.random.uniform(1, 4) for _ in range(RUNGS + 1)]
    ending = draw(slot.random, odds)
    opens_at = deadlines[ending] - timedelta(days=slot.random.uniform(1, 5)) if ending < RUNGS else None
    decided_at = opens_at or deadlines[-1]
    return Contest(
        questions=_ladder(
            f"the {place(number)} {PROJECTS[number % len(PROJECTS)].title()}", "open", deadlines
        ),
        odds=odds,
        ending=ending,
        heats_at=decided_at - timedelta(days=1),
        decided_at=decided_at,
        ruled_out_at=dict(enumerate(deadlines[:ending])),
    )


def _deadlines(start: datetime) -> list[datetime]:
    days = (start.date() + timedelta(weeks=rung + 1) for rung in range(RUNGS))
    return [eastern(day, 23, 59).astimezone(UTC) for day in days]


def _ladder(subject: str, verb: str, deadlines: list[datetime]) -> tuple[Question, ...]:
    heading = Heading(
        f"Will {subject} {verb} by ___?", slug(f"{subject} {verb} {deadlines[0].date()}"), "transport"
    )
    days = [deadline.astimezone(EASTERN).date() for deadline in deadlines]
    return tuple(
        Question(
            heading=heading,
            text=f"Will {subject} {verb} by {full_date(day)}?",
            title=month_day(day),
            rules=(
                f'This market will resolve to "Yes" if {subject} {verb}s to the public by {full_date(day)}, '
                '11:59 PM ET. Otherwise, it will resolve to "No".\n\n'
                "Trial runs and previews do not count. The resolution source is the operator's notices."
            ),
            wins=frozenset(range(rung + 1)),
            ends_at=deadlines[rung],
        )
        for rung, day in enumerate(days)
    )
