"""JSON files as people save them: gzipped or not, with a byte order mark, in UTF-16, page after page."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from agents.errors import DutchbookError

# After unpacking. The whole venue's catalogue is about 1.7 GB.
MAX_FILE_BYTES = 2 * 2**30
CHUNK_BYTES = 2**20
GZIP_MAGIC = b"\x1f\x8b"

_NOT_BLANK = re.compile(rb"[^ \t\r\n]")
_NOT_A_NUMBER = re.compile(rb"NaN|-?Infinity|nan|-?inf")
_POSITION = re.compile(r"\(byte (\d+)\)")
_RAW = msgspec.json.Decoder(msgspec.Raw)


class InputError(DutchbookError):
    """A file or a reply that cannot be read."""


def read_json(path: Path | str) -> Any:
    """The one JSON value in a file, as plain lists and dicts."""
    first, *others = read_documents(path)
    if others:
        raise InputError(f"{path} holds {len(others) + 1} JSON values, one after another. It needs just one.")
    try:
        return msgspec.json.decode(first)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}") from None


def read_documents(path: Path | str) -> list[msgspec.Raw]:
    """The JSON values in a file, checked but not decoded. Appending pages to a file leaves several."""
    text = _read_utf8(Path(path))
    documents = []
    start = 0
    while found := _NOT_BLANK.search(text, start):
        if text.startswith(codecs.BOM_UTF8, found.start()):
            start = found.start() + len(codecs.BOM_UTF8)
            continue
        documents.append(_document_at(found.start(), text, path))
        start = found.start() + len(documents[-1])
    if not documents:
        raise InputError(f"{path} is empty.")
    return documents


def _document_at(start: int, text: bytearray, path: Path | str) -> msgspec.Raw:
    rest = memoryview(text)[start:]
    try:
        return _RAW.decode(rest)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be read as JSON.") from None
    except msgspec.DecodeError as error:
        problem = str(error)
    position = _POSITION.search(problem)
    if position is None:
        raise InputError(f"{path} is truncated: its JSON stops part-way. Save or copy it again.")
    offset = int(position[1])
    if "trailing characters" in problem:
        return _RAW.decode(rest[: offset - 1])
    raise InputError(f"{path} {_describe_fault(text, start + offset)}")


def _describe_fault(text: bytearray, offset: int) -> str:
    line = text.count(b"\n", 0, offset) + 1
    near = " ".join(text[max(offset - 30, 0) : offset + 30].decode(errors="replace").split())
    if number := _NOT_A_NUMBER.search(text, max(offset - 4, 0), offset + 9):
        return f"holds {number[0].decode()} where a number belongs, on line {line}, near {near!r}."
    return f"is not valid JSON on line {line}, near {near!r}."


def _read_utf8(path: Path) -> bytearray:
    text = bytearray()
    try:
        for chunk in as_utf8(_unpacked_chunks(path)):
            text += chunk
    except EOFError:
        raise InputError(f"{path} is truncated: its gzip data stops part-way. Copy it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}.") from None
    except UnicodeError as error:
        raise InputError(f"{path} is truncated or damaged: {error}.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return text


def _unpacked_chunks(path: Path) -> Iterator[bytes]:
    too_large = InputError(
        f"{path} is larger than the limit of {MAX_FILE_BYTES / 2**30:g} GiB a file, unpacked. Split it up."
    )
    if path.stat().st_size > MAX_FILE_BYTES:
        raise too_large
    with path.open("rb") as file:
        # By content, not by name: browsers unpack a download and leave ".gz" on it.
        source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        size = 0
        for chunk in iter(partial(source.read, CHUNK_BYTES), b""):
            size += len(chunk)
            if size > MAX_FILE_BYTES:
                raise too_large
            yield chunk


def as_utf8(chunks: Iterator[bytes]) -> Iterable[bytes]:
    head = next(chunks, b"")
    whole = chain([head], chunks)
    encoding = _wide_encoding(head)
    texts = codecs.iterdecode(whole, encoding) if encoding else codecs.iterdecode(whole, "utf-8", "windows")
    return (text.encode() for text in texts)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 come from Windows' "ANSI", which PowerShell's Set-Content writes."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows", _as_windows_1252)


def _wide_encoding(head: bytes) -> str | None:
    """JSON begins with an ASCII character, so a wide encoding shows in its mark or its zero bytes."""
    if head.startswith(codecs.BOM_UTF32_LE) or head[1:4] == b"\0\0\0":
        return "utf-32-le"
    if head.startswith(b"\0\0"):
        return "utf-32-be"
    if head.startswith(codecs.BOM_UTF16_LE) or head[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if head.startswith((codecs.BOM_UTF16_BE, b"\0")) else None
