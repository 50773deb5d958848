"""The record of one step, and how values become the hashes in it."""

import base64
import dataclasses
import hashlib
import json
import math
import operator
import re
from array import array
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from agents.errors import DutchbookError

EXCERPT = 160
_ERROR = re.compile(r"\W*(\w*(error|exception)\s*[:(]|error\b|traceback \(|failed\b)", re.IGNORECASE)
_EMPTY = re.compile(
    r"(\W*|none|null)$|\W*(nothing\b|not found|(no|0) (\w+ )?(results?|match(es)?|changes?|found)\b)",
    re.IGNORECASE,
)
# Finding no faults is what a check hopes for, unlike a search that finds no results.
ALL_CLEAR = re.compile(
    r"\W*(success\W+)?(found )?((no|0|zero) ((?!results? |match)\w+ ){0,2}"
    r"(error|warning|issue|problem|violation|failure|conflict|vulnerabilit(y|ie))(s| found| detected)"
    r"|nothing to (fix|report))\b",
    re.IGNORECASE,
)


class GuardError(DutchbookError):
    """The guard has been set up in a way that cannot work."""


class Outcome(StrEnum):
    SUCCESS = "success"
    EMPTY = "empty"
    ERROR = "error"

    @classmethod
    def of(cls, result: object) -> "Outcome":
        """A guess from the result's first words."""
        text = str(result).strip()
        if isinstance(result, BaseException) or _ERROR.match(text):
            return cls.ERROR
        if ALL_CLEAR.match(text):
            return cls.SUCCESS
        return cls.EMPTY if result is not None and _EMPTY.match(text) else cls.SUCCESS


@dataclass(frozen=True, slots=True)
class Step:
    # Empty where the agent only spoke.
    tool: str
    args_hash: str = ""
    embedding: Sequence[float] = ()
    # Empty where the caller does not say what progress is. Results then stand in for the state.
    state_hash: str = ""
    agent_id: str = "agent"
    outcome: Outcome = Outcome.SUCCESS
    result_hash: str = ""
    # For people and for the nudge. No detector reads these.
    args_text: str = ""
    result_text: str = ""

    @property
    def call(self) -> tuple[str, str]:
        return self.tool, self.args_hash

    def __str__(self) -> str:
        return f"{self.tool}({self.args_text})" if self.tool else f'"{self.args_text}"'

    def to_json(self) -> dict[str, Any]:
        plain = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        packed = base64.b64encode(quantised(self.embedding).tobytes()).decode()
        return plain | {"embedding": packed, "outcome": str(self.outcome)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Step":
        embedding = array("b", base64.b64decode(data["embedding"]))
        return cls(**{**data, "embedding": embedding, "outcome": Outcome(data["outcome"])})


def quantised(vector: Sequence[float]) -> "array[int]":
    """One byte a dimension, which moves a cosine by about a thousandth."""
    scale = 127 / (max(map(abs, vector), default=0) or 1)
    return array("b", [round(value * scale) for value in vector])


def cosine(one: Sequence[float], other: Sequence[float]) -> float:
    """The cosine of two vectors. Zero where either is missing, or their models differ."""
    if len(one) != len(other):
        return 0.0
    lengths = math.hypot(*one) * math.hypot(*other)
    return float(sum(map(operator.mul, one, other))) / lengths if lengths else 0.0


def as_text(value: object) -> str:
    """A value as text that is the same in any process, whatever the order of its keys."""
    return value if isinstance(value, str) else json.dumps(_plain(value), sort_keys=True, ensure_ascii=False)


def digest(value: object) -> str:
    return hashlib.blake2b(as_text(value).encode(errors="replace"), digest_size=8).hexdigest()


def excerpt(value: object) -> str:
    text = " ".join(as_text(value).split())
    return text if len(text) <= EXCERPT else f"{text[: EXCERPT - 1]}…"


def _plain(value: object) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted(map(as_text, value))
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__"):
        return _plain(vars(value))  # Its repr is an address, which says nothing of what it holds.
    return str(value)
