"""A recording over time: what `record` writes and `backtest` replays.

It is one file of JSON lines, a header and then frames in time order. Each line is a gzip member of its
own, so a recorder that is killed can tear only its last frame.
"""

import gzip
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec

from agents.markets.book import Book
from agents.markets.files import CHUNK_BYTES, InputError, check_expansion
from agents.markets.market import Market

FILE_NAME = "tape.jsonl.gz"
VERSION = 1


class Header(msgspec.Struct, frozen=True):
    version: int
    feed: str


class Frame(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the recorder learned at one moment, by the feed's clock."""

    at: datetime
    # New, changed and settled markets.
    markets: tuple[Market, ...] = ()
    delisted: tuple[str, ...] = ()
    # Whole books that changed. An empty one has gone.
    books: tuple[Book, ...] = ()
    # The feed could not be read from this moment until the next frame that is not down.
    down: bool = False


@dataclass
class Scene:
    """All that the frames so far add up to."""

    at: datetime
    markets: dict[str, Market] = field(default_factory=dict)
    delisted: set[str] = field(default_factory=set)
    books: dict[str, Book] = field(default_factory=dict)
    down: bool = False

    def apply(self, frame: Frame) -> None:
        self.at, self.down = frame.at, frame.down
        for market in frame.markets:
            self.markets[market.id] = market
            self.delisted.discard(market.id)
        self.delisted.update(frame.delisted)
        for book in frame.books:
            # A crossed book may be one token's bad data, and no fresh read of both can say otherwise.
            if (book.bids or book.asks) and not book.crossed:
                self.books[book.market] = book
            else:
                self.books.pop(book.market, None)


class TapeWriter:
    def __init__(self, folder: Path, feed: str) -> None:
        self.path = folder / FILE_NAME
        if self.path.exists():
            raise InputError(f"{folder} already holds a recording. Choose a new folder.")
        self.write(Header(VERSION, feed))

    def write(self, line: Header | Frame) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(gzip.compress(msgspec.json.encode(line) + b"\n", compresslevel=5, mtime=0))
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from None


def is_tape(folder: Path | str) -> bool:
    return (Path(folder) / FILE_NAME).is_file()


def read_tape(
    folder: Path | str, report: Callable[[float], None] = lambda share: None
) -> tuple[Header, Frame, Iterator[Frame]]:
    """The header, the first frame, and the other frames, which are read only as they are asked for.

    `report` is told the share of the file that has been read.
    """
    path = Path(folder) / FILE_NAME
    if not path.is_file():
        raise InputError(
            f"{folder} is not a recording over time: it has no {FILE_NAME}. Make one with `record`."
        )
    lines = _lines(path, report)
    try:
        header = msgspec.json.decode(next(lines, b""), type=Header)
    except msgspec.DecodeError:
        raise InputError(f"{path} does not begin like a recording.") from None
    if header.version > VERSION:
        raise InputError(f"{path} has format {header.version}, which needs a newer Dutchbook.")
    frames = _frames(path, lines)
    first = next(frames, None)
    if first is None:
        raise InputError(f"{path} is empty: the recorder stopped before it had read anything.")
    return header, first, frames


def last_scene(folder: Path | str) -> Scene:
    _, first, others = read_tape(folder)
    scene = Scene(first.at)
    scene.apply(first)
    for frame in others:
        scene.apply(frame)
    return scene


def _frames(path: Path, lines: Iterator[bytes]) -> Iterator[Frame]:
    decoder = msgspec.json.Decoder(Frame)
    for number, line in enumerate(lines, start=2):
        try:
            yield decoder.decode(line)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is damaged on line {number}: {error}.") from None


def _lines(path: Path, report: Callable[[float], None]) -> Iterator[bytes]:
    try:
        with path.open("rb") as raw, gzip.GzipFile(fileobj=raw) as file:
            try:
                parts, size, whole = [], 0, path.stat().st_size
                while part := file.readline(CHUNK_BYTES):
                    size += len(part)
                    check_expansion(path, raw.tell(), size)
                    parts.append(part)
                    if part.endswith(b"\n") or not file.peek(1):
                        report(min(raw.tell() / whole, 1))
                        yield b"".join(parts)
                        parts = []
            except gzip.BadGzipFile:
                # A frame that was torn after its first byte shows as a bad header, not as an early end.
                if raw.read(1):
                    raise
    except EOFError:
        return
    except (OSError, zlib.error) as error:
        raise InputError(f"{path} is damaged or cannot be read: {error}.") from None
