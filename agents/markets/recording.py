"""A recording: a folder of saved Gamma replies (`events*.json`) and CLOB replies (`books*.json`)."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from agents.markets.book import Book
from agents.markets.clob import TokenBooks, books_of
from agents.markets.files import InputError, read_documents
from agents.markets.gamma import Listing, parse_markets
from agents.markets.market import Market
from agents.markets.replies import Skipped
from agents.markets.tape import is_tape, last_scene

_MARKET_FILE = re.compile(r"(events|markets).*\.(jsonl?|ndjson)(\.gz)?", re.IGNORECASE)
_BOOK_FILE = re.compile(r"books.*\.(jsonl?|ndjson)(\.gz)?", re.IGNORECASE)
_LAYOUT = "A recording is a folder with events*.json and books*.json, gzipped or not."

OnFile = Callable[[Path], None]


@dataclass(frozen=True, slots=True)
class Recording:
    markets: dict[str, Market]
    books: dict[str, Book]
    # The newest book's timestamp. Without books, the time of reading.
    at: datetime
    skipped: tuple[Skipped, ...] = ()


def read_recording(path: Path | str, on_file: OnFile | None = None) -> Recording:
    """All of a recording's markets, closed ones too, and whatever books it has for them."""
    if is_tape(path):
        scene = last_scene(path)
        return Recording(scene.markets, scene.books, scene.at)
    listing = read_markets(path, on_file)
    books = read_books(path, on_file)
    crossed = (
        Skipped(f"the book of token {token}", "its bid is above its ask")
        for token, view in books.by_token.items()
        if view.crossed
    )
    return Recording(
        markets={market.id: market for market in listing.markets},
        books=books_of(listing.markets, books.by_token),
        at=clock_of(books) or datetime.now(UTC),
        skipped=(*listing.skipped, *books.skipped, *crossed),
    )


def read_markets(path: Path | str, on_file: OnFile | None = None) -> Listing:
    """Each market once. Where pages overlap, the later one wins."""
    if is_tape(path):
        return Listing(list(last_scene(path).markets.values()), [])
    markets: dict[str, Market] = {}
    skipped: list[Skipped] = []
    for file in market_files(path):
        if on_file:
            on_file(file)
        for listing in _listings(file):
            markets.update((market.id, market) for market in listing.markets)
            skipped += listing.skipped
    if skipped and not markets:
        raise InputError(f"{path} has no market that can be read. The first problem is {skipped[0]}.")
    return Listing(list(markets.values()), skipped)


def read_books(path: Path | str, on_file: OnFile | None = None) -> TokenBooks:
    books = TokenBooks()
    for file in book_files(path):
        if on_file:
            on_file(file)
        for document in read_documents(file):
            with _blaming(file):
                books.read(document)
        if books.corrupt:
            raise InputError(f"{file} cannot be trusted. In {books.corrupt[0]}.")
    if books.skipped and not books.by_token:
        raise InputError(f"{path} has no book that can be read. The first problem is {books.skipped[0]}.")
    return books


def clock_of(books: TokenBooks) -> datetime | None:
    return max((book.at for book in books.by_token.values()), default=None)


def market_files(path: Path | str) -> list[Path]:
    files = _files(Path(path), _MARKET_FILE)
    if not files:
        raise InputError(f"{path} has no events*.json file. {_LAYOUT}")
    return files


def book_files(path: Path | str) -> list[Path]:
    return _files(Path(path), _BOOK_FILE)


def require_books(path: Path | str) -> None:
    """Fail at once, before any long read, on a recording that has no prices."""
    if is_tape(path):
        return
    market_files(path)
    if not book_files(path):
        raise InputError(f"{path} has no books*.json file, so it has no prices. {_LAYOUT}")


def _files(folder: Path, name: re.Pattern[str]) -> list[Path]:
    try:
        return sorted((file for file in folder.iterdir() if name.fullmatch(file.name)), key=_page_order)
    except FileNotFoundError:
        raise InputError(f"{folder} does not exist. {_LAYOUT}") from None
    except NotADirectoryError:
        raise InputError(f"{folder} is a file: give the folder that holds it. {_LAYOUT}") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None


def _page_order(file: Path) -> str:
    """Page 10 comes after page 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name.lower())


def _listings(file: Path) -> Iterator[Listing]:
    for document in read_documents(file):
        with _blaming(file):
            yield parse_markets(document)


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
