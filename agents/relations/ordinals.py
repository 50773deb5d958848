"""Small numbers and places, in figures or in words: 4, four, 3rd, third."""

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_VALUES = {word: value for row in (_NUMBERS, _ORDINALS) for value, word in enumerate(row, 1)} | {"twenty": 20}

NUMBER = rf"\b(?:\d{{1,3}}|{'|'.join(_NUMBERS)}|twenty)\b"
ORDINAL = rf"\b(?:\d\d?(?:st|nd|rd|th)|{'|'.join(_ORDINALS)})\b"


def number_of(text: str) -> int:
    """The value of a text that `NUMBER` or `ORDINAL` matched."""
    return _VALUES.get(text) or int(text.rstrip("stndrh"))
