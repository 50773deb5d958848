"""JSON files as people save them: gzipped or not, with a byte order mark, in UTF-16, page after page."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from agents.errors import DutchbookError
from agents.text import NotText, encoding_of

# After unpacking. The whole venue's catalogue is about 1.7 GB.
MAX_FILE_BYTES = 2 * 2**30
# The venue's JSON packs to about a tenth. A small file may be as repetitive as it likes.
MAX_EXPANSION = 100
SMALL_FILE_BYTES = 128 * 2**20
CHUNK_BYTES = 2**20
GZIP_MAGIC = b"\x1f\x8b"

_NOT_BLANK = re.compile(rb"[^ \t\r\n]")
_NOT_A_NUMBER = re.compile(rb"NaN|-?Infinity|nan|-?inf")
_POSITION = re.compile(r"\(byte (\d+)\)")
# An escaped backslash, or a whole surrogate pair, or else half of one.
_SURROGATE = re.compile(rb"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]|(u[dD][89a-fA-F]\w\w))")
_RAW = msgspec.json.Decoder(msgspec.Raw)


class InputError(DutchbookError):
    """A file or a reply that cannot be read."""


def without_lone_surrogates(json: bytes) -> bytes:
    """Replace each escape of half an emoji, for which msgspec would refuse the whole document."""
    if not any(found[1] for found in _SURROGATE.finditer(json)):
        return json
    return _SURROGATE.sub(lambda found: rb"\ufffd" if found[1] else found[0], json)


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    """Refuse gzip data that has unpacked to far more than any recording does."""
    if unpacked > max(SMALL_FILE_BYTES, MAX_EXPANSION * packed):
        raise InputError(f"{path} unpacks to over {MAX_EXPANSION} times its size, which is past the limit.")


def read_documents(path: Path | str) -> list[msgspec.Raw]:
    """The JSON values in a file, checked but not decoded. Appending pages to a file leaves several."""
    text = without_lone_surrogates(_read_utf8(Path(path)))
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


def _document_at(start: int, text: bytes, path: Path | str) -> msgspec.Raw:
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


def _describe_fault(text: bytes, offset: int) -> str:
    line = text.count(b"\n", 0, offset) + 1
    near = " ".join(text[max(offset - 30, 0) : offset + 30].decode(errors="replace").split())
    if number := _NOT_A_NUMBER.search(text, max(offset - 4, 0), offset + 9):
        return f"holds {number[0].decode()} where a number belongs, on line {line}, near {near!r}."
    return f"is not valid JSON on line {line}, near {near!r}."


def _read_utf8(path: Path) -> bytes:
    try:
        if path.stat().st_size * MAX_EXPANSION > MAX_FILE_BYTES:
            # It may pass the limit, which must not take that much memory to find out.
            sum(map(len, _unpacked_chunks(path)))
        with io.BytesIO() as buffer:
            buffer.writelines(_unpacked_chunks(path))
            data = buffer.getvalue()
        encoding = encoding_of(data)
        return data if encoding in ("ascii", "utf-8") else data.decode(encoding).encode()
    except EOFError:
        raise InputError(f"{path} is truncated: its gzip data stops part-way. Copy it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}.") from None
    except UnicodeError as error:
        raise InputError(f"{path} is truncated or damaged: {error}.") from None
    except NotText as error:
        raise InputError(f"{path} cannot be read. {error}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _unpacked_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        # By content, not by name: browsers unpack a download and leave ".gz" on it.
        source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        stored, size = path.stat().st_size, 0
        while chunk := source.read(CHUNK_BYTES):
            size += len(chunk)
            if max(stored, size) > MAX_FILE_BYTES:
                limit = f"{MAX_FILE_BYTES / 2**30:g} GiB"
                raise InputError(f"{path} is larger than the limit of {limit} a file, unpacked. Split it up.")
            if source is not file:
                check_expansion(path, file.tell(), size)
            yield chunk
