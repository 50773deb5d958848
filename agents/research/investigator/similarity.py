"""Finds each new market's nearest neighbour among markets that no reader would relate to it."""

import calendar
import re
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

# Rows of one matrix product. Against 40,000 markets it takes 20 MB.
CHUNK = 128
_MONTHS = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in calendar.month_name[1:])
_FIXTURE = re.compile(r" vs\.? ")
_FIGURES = re.compile(rf"(?:\b(?:{_MONTHS})\b|\d+(?:[kmb]|[ap]m|st|nd|rd|th)?\b|\d|\W)+", re.IGNORECASE)
_DEADLINE = re.compile(rf"\b(?:by|before) (?:the )?(?:end of )?(?:\b(?:{_MONTHS})\b|[\d ,])+", re.IGNORECASE)


def subject_of(question: str) -> frozenset[str]:
    """The question's names, dates and figures, apart from a deadline."""
    words = re.findall(r"\w(?:[\w-]|[.,](?=\d))*", _DEADLINE.sub(" ", question))
    named = (word for word in words if not word.islower() or word[0].isdigit())
    return frozenset(named) - {"Will", "The"}


def series_of(question: str) -> str:
    """The question without its dates and figures. A series reads most alike, and is the readers' work."""
    # So are games: a return match has every word of the first, and nothing to do with it.
    if _FIXTURE.search(question):
        return "vs"
    return _FIGURES.sub(" ", question).strip().casefold()


def nearest(
    vectors: Sequence[bytes],
    new: Sequence[int],
    kinships: Sequence[Sequence[Hashable]],
    least: float,
    subjects: Sequence[Hashable] = (),
) -> Iterator[tuple[int, int, float]]:
    """Positions of a new market and its neighbour, and their cosine.

    Each kinship gives every market a label, and two that share one are never neighbours. Given
    `subjects`, only two that share theirs can be.
    """
    matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32)
    matrix /= np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1)[:, None]
    labels = [_numbered(kinship) for kinship in kinships]
    subject = _numbered(subjects)
    for start in range(0, len(new), CHUNK):
        rows = list(new[start : start + CHUNK])
        cosines = matrix[rows] @ matrix.T
        for label in labels:
            cosines[label[rows, None] == label] = -1
        if subjects:
            cosines[subject[rows, None] != subject] = -1
        for row, best, line in zip(rows, cosines.argmax(axis=1), cosines, strict=True):
            if line[best] >= least:
                yield row, int(best), min(float(line[best]), 1)


def _numbered(labels: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int32)
