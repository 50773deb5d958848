"""A checksum inside an SQLite backup, as SQLite's own checks cannot see a changed value.

It lies in the two header fields that SQLite leaves to applications, so the backup is still a plain database.
One holds the CRC-32 of the file. The other binds it to the file's change counter, so that a backup which
someone has since edited through SQLite counts as having no checksum, like one from an earlier release.
"""

import zlib
from pathlib import Path
from typing import BinaryIO

# Offsets in the header, each of four bytes.
CHANGE_COUNTER, USER_VERSION, APPLICATION_ID = 24, 60, 68
MARK = int.from_bytes(b"Dtch")
CLEAR = ("PRAGMA application_id=0", "PRAGMA user_version=0")


def add(path: Path) -> None:
    with open(path, "r+b") as file:
        _write(file, APPLICATION_ID, MARK ^ _read(file, CHANGE_COUNTER))
        _write(file, USER_VERSION, _crc(file))


def is_wrong(path: Path) -> bool:
    with open(path, "rb") as file:
        has_one = _read(file, APPLICATION_ID) == MARK ^ _read(file, CHANGE_COUNTER)
        return has_one and _read(file, USER_VERSION) != _crc(file)


def _crc(file: BinaryIO) -> int:
    file.seek(0)
    crc = zlib.crc32(file.read(USER_VERSION))
    file.seek(USER_VERSION + 4)
    while block := file.read(1 << 20):
        crc = zlib.crc32(block, crc)
    return crc


def _read(file: BinaryIO, offset: int) -> int:
    file.seek(offset)
    return int.from_bytes(file.read(4))


def _write(file: BinaryIO, offset: int, number: int) -> None:
    file.seek(offset)
    file.write(number.to_bytes(4))
