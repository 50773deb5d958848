"""Text from outside: files, the venue, and what people type."""

import re

from agents.errors import DutchbookError

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
)
# In characters: a title or a name, and any other free text, such as a note.
LONGEST_TITLE = 1_000
LONGEST_NOTE = 10_000

# Control codes drive a terminal, overrides reverse what is shown, and lone surrogates cannot be stored.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)")
_LINE_BREAK = re.compile("[\r\n]+")


class NotText(DutchbookError):
    """Bytes that are in none of the encodings that Dutchbook reads."""


def decode(data: bytes) -> str:
    """Turn a file's bytes into text, without a byte order mark and with its line endings as they are."""
    return data.decode(encoding_of(data), errors="replace")


def encoding_of(data: bytes) -> str:
    import chardet  # Most commands read no file, and this takes a while to load.

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise NotText("This is not a text file in UTF-8, UTF-16, UTF-32 or Windows-1252.")
    return encoding


def printable(text: str) -> str:
    """Replace each character that is unsafe to show or to store with U+FFFD. Lines and tabs stay."""
    return text if text.isprintable() else _UNSAFE.sub("\ufffd", text)


def shorten(text: str, longest: int) -> str:
    """Cut text to `longest` characters, the last of which is then an ellipsis."""
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def one_line(text: str, longest: int = LONGEST_TITLE) -> str:
    """Shorten text, put it on one line and make it printable."""
    text = shorten(text, longest)
    return text if text.isprintable() else printable(_LINE_BREAK.sub(" ", text))
