"""The panel's settings and its drills' vocabulary, read from YAML and validated."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import yaml
from msgspec import Meta

from agents.errors import DutchbookError
from agents.relations.claims import Term

Mode = Literal["workflow", "agent"]
WORKFLOW: Mode = "workflow"
AGENT: Mode = "agent"

_BUILT_IN = Path(__file__).parent

T = TypeVar("T")
Name = Annotated[str, Meta(pattern=r"^\w(.{0,38}\w)?$")]
Vocabulary = dict[Term, list[tuple[Name, Name]]]


class SettingsError(DutchbookError):
    """A settings or vocabulary file cannot be used."""


class AgentSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    confident: Annotated[float, Meta(gt=0.5, le=1)]
    memory: Annotated[int, Meta(ge=1, le=50)]
    max_tokens: Annotated[int, Meta(ge=50)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mode: Mode
    seats: dict[Annotated[int, Meta(ge=1)], Mode]
    rounds: Annotated[int, Meta(ge=1, le=50)]
    votes_at_once: Annotated[int, Meta(ge=1, le=64)]
    agent: AgentSettings
    names: Annotated[list[Name], Meta(min_length=3)]
    vocabulary: str | None

    def __post_init__(self) -> None:
        if len(set(self.names) - {"abstain"}) < len(self.names):
            raise ValueError('The names must all differ, and none may be "abstain"')

    @property
    def uses_model(self) -> bool:
        return AGENT in (self.mode, *self.seats.values())

    def mode_of(self, seat: int) -> Mode:
        return self.seats.get(seat, self.mode)

    def seat_names(self, count: int) -> list[str]:
        laps = (divmod(place, len(self.names)) for place in range(count))
        return [self.names[place] + (f" #{lap + 1}" if lap else "") for lap, place in laps]

    def in_mode(self, mode: Mode | None) -> "Settings":
        """With every seat in this mode, if one is given."""
        return msgspec.structs.replace(self, mode=mode, seats={}) if mode else self

    def fingerprint(self, model: str) -> str:
        """Changes with whatever could change a verdict."""
        with_model = (self.mode, self.seats, self.agent, model) if self.uses_model else ()
        return hashlib.blake2b(msgspec.json.encode((self.rounds, with_model)), digest_size=6).hexdigest()


def read_settings(path: Path | None = None) -> Settings:
    """The built-in settings, with those of this file on top."""
    defaults = _read(_BUILT_IN / "settings.yaml")
    own = _read(path) if path else {}
    merged = defaults | own
    if isinstance(own.get("agent"), dict):
        merged["agent"] = defaults["agent"] | own["agent"]
    if path and isinstance(own.get("vocabulary"), str):
        merged["vocabulary"] = str(path.parent / own["vocabulary"])
    return _validated(merged, Settings, path)


def read_vocabulary(settings: Settings) -> list[tuple[str, str]]:
    path = Path(settings.vocabulary or _BUILT_IN / "vocabulary.yaml")
    pairs = [pair for listed in _validated(_read(path), Vocabulary, path).values() for pair in listed]
    if not pairs or any(first.lower() == second.lower() for first, second in pairs):
        raise SettingsError(f"{path} must list at least one pair, and the two words of a pair must differ.")
    return pairs


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict | None):
        raise SettingsError(f"{path} must hold keys with their values.")
    return content or {}


def _validated(content: object, kind: type[T], path: Path | None) -> T:
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{path}: {str(error).replace('$.', '')}.") from None
