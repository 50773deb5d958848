"""The agent and the trade that running code is about, which every log line then carries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

_subjects = ContextVar[Mapping[str, int]]("log_subjects", default=MappingProxyType({}))


def current() -> Mapping[str, int]:
    return _subjects.get()


@contextmanager
def about(**ids: int | None) -> Iterator[None]:
    token = _subjects.set({name: value for name, value in ids.items() if value is not None})
    try:
        yield
    finally:
        _subjects.reset(token)
