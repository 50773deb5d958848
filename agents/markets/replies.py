"""What Gamma's and the CLOB's replies have in common: envelopes, and entries that may be bad one by one."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from agents.markets.files import InputError
from agents.text import printable

Json = bytes | msgspec.Raw

# A reply, a list of replies, or PowerShell's wrapper around either, with room to spare.
MAX_NESTING = 8


class Skipped(NamedTuple):
    """An entry that was left out, such as "market 511525", and why."""

    what: str
    why: str
    # The id of a skipped market, where that much could be read.
    market: str = ""

    def __str__(self) -> str:
        return f"{self.what}: {self.why}"


class _Envelope(msgspec.Struct):
    id: msgspec.Raw = msgspec.Raw()
    slug: msgspec.Raw = msgspec.Raw()
    question: msgspec.Raw = msgspec.Raw()
    events: list[msgspec.Raw] | None = None
    markets: list[msgspec.Raw] | None = None
    books: list[msgspec.Raw] | None = None
    data: list[msgspec.Raw] | None = None
    # PowerShell's ConvertTo-Json writes an array as {"value": [...], "Count": n}.
    value: list[msgspec.Raw] | None = None

    def contents(self) -> list[msgspec.Raw] | None:
        if self.id or self.slug or self.question:
            return None
        lists = (self.events, self.markets, self.books, self.data, self.value)
        return next((items for items in lists if items is not None), None)


_CONTAINER: msgspec.json.Decoder[list[msgspec.Raw] | _Envelope] = msgspec.json.Decoder(
    list[msgspec.Raw] | _Envelope
)


def entries(reply: Json, depth: int = 0) -> Iterator[Json]:
    """The events, markets or books in a reply, still undecoded, whatever lists and envelopes hold them."""
    if depth > MAX_NESTING:
        raise InputError("The JSON is nested too deeply to be a reply from Polymarket.")
    try:
        container = _CONTAINER.decode(reply)
    except (msgspec.ValidationError, UnicodeDecodeError):
        yield reply
        return
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The reply is not valid JSON: {error}") from None
    items = container if isinstance(container, list) else container.contents()
    if items is None:
        yield reply
        return
    for item in items:
        yield from entries(item, depth + 1)


def excerpt(entry: Json) -> str:
    """Enough of an entry to find it by."""
    return printable(" ".join(bytes(memoryview(entry)[:60]).decode(errors="replace").split()))
