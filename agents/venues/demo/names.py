"""Made-up places, and dates as the venue writes them."""

import re
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

EASTERN = ZoneInfo("America/New_York")

_STEMS = """
    Alder Amber Ash Birch Bram Cedar Clay Crow Dun Elder Elm Fal Fern Glen Gull Hart Hazel Heron Holly
    Ivy Kings Lark Marl Mill Oak Otter Pine Raven Rush Sedge Stone Thorn Wester Willow Wren Yar Yew
""".split()  # noqa: SIM905
_ENDINGS = """
    bridge brook bury combe dale field ford gate haven holm mere minster mouth port stead ton wick
""".split()  # noqa: SIM905

PLACES = len(_STEMS) * len(_ENDINGS)


def place(number: int) -> str:
    """Different for any PLACES numbers in a row, since the two lists' lengths share no factor."""
    return _STEMS[number * 11 % len(_STEMS)] + _ENDINGS[number * 5 % len(_ENDINGS)]


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower().replace(",", "").replace(".5", "pt5")))


def month_day(day: date) -> str:
    return f"{day:%B} {day.day}"


def full_date(day: date) -> str:
    return f"{month_day(day)}, {day.year}"


def eastern(day: date, hour: int, minute: int = 0) -> datetime:
    return datetime.combine(day, time(hour, minute), EASTERN)
