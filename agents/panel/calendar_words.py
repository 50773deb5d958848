"""Words that a date already implies: its weekday, and whether the clocks are on summer time."""

from collections.abc import Collection, Sequence
from datetime import date, time

from agents.panel.tokens import Token, Value
from agents.relations.dates import LAST_MINUTE, Period, moment

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The zones of the United States change their clocks on the same days.
_WINTER: dict[Value, str] = {f"{zone}st": f"{zone}t" for zone in "ecmp"}
_SUMMER: dict[Value, str] = {f"{zone}dt": f"{zone}t" for zone in "ecmp"}
_ZONES = _WINTER | _SUMMER


def without_implied(texts: Sequence[list[Token]], years: Collection[int]) -> list[list[Token]]:
    """The texts without those words. A weekday or a season that is wrong for its date stays."""
    # All or none, because a ladder that says "EST" all year round agrees with itself.
    if all(_is_in_season(tokens, years) for tokens in texts):
        texts = [list(map(_without_season, tokens)) for tokens in texts]
    return [
        [token for place, token in enumerate(tokens) if not _is_its_weekday(tokens, place, years)]
        for tokens in texts
    ]


def _without_season(token: Token) -> Token:
    return token._replace(value=_ZONES[token.value]) if token.value in _ZONES else token


def _is_its_weekday(tokens: Sequence[Token], place: int, years: Collection[int]) -> bool:
    word = tokens[place].value
    if not isinstance(word, str) or len(word) < 3 or not tokens[place].capitalised:
        return False
    beside = _days(tokens[max(place - 1, 0) : place + 2], years)
    return any(_WEEKDAYS[day.weekday()].startswith(word) for day in beside)


def _is_in_season(tokens: Sequence[Token], years: Collection[int]) -> bool:
    """Whether each "EST" or "EDT" is right for the date before it or the one after."""
    for place, token in enumerate(tokens):
        if token.value in _ZONES:
            before, after = (list(filter(_is_day, part)) for part in (tokens[:place], tokens[place:]))
            days = _days([*before[-1:], *after[:1]], years)
            summer = {bool(moment(day, at).dst()) for day in days for at in (time.min, LAST_MINUTE)}
            if (token.value in _SUMMER) not in summer:
                return False
    return True


def _is_day(token: Token) -> bool:
    return isinstance(token.value, Period) and token.value.day is not None


def _days(tokens: Sequence[Token], years: Collection[int]) -> list[date]:
    written = [token.value for token in tokens if isinstance(token.value, Period) and token.value.day]
    spans = (each.in_year(year).days() for each in written for year in ([each.year] if each.year else years))
    return [span[0] for span in spans if span]
