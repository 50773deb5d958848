"""Relations as JSON: what `relations --json` prints and `scan --relations` reads."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from agents.errors import DutchbookError
from agents.markets.files import read_json
from agents.markets.market import Outcome, Side
from agents.relations.relation import Basis, Kind, Relation

Choice = TypeVar("Choice", bound=StrEnum)

_KEYS = ("kind", "outcomes", "basis", "trusted", "reason", "reader", "if_cancelled", "cancellation_differs")


class RelationError(DutchbookError):
    """A relation that is written wrongly."""


def parse_outcome(text: object) -> Outcome:
    """Reads `"511525:yes"`."""
    market, _, side = text.rpartition(":") if isinstance(text, str) else ("", "", "")
    market, side = market.strip(), side.strip().lower()
    if not market or side not in ("yes", "no"):
        raise RelationError(f'{_shown(text)} is not an outcome. Write it as "511525:yes" or "511525:no".')
    return Outcome(market, Side(side))


def validate(kind: Kind | str, outcomes: Sequence[Outcome]) -> None:
    """Raises a RelationError unless these outcomes can be tied in this way."""
    kind = _choice(Kind, kind, "kind")
    if kind in (Kind.IMPLIES, Kind.EQUIVALENT) and len(outcomes) != 2:
        raise RelationError(f'"{kind}" takes exactly two outcomes, not {len(outcomes)}.')
    if len(outcomes) < 2:
        raise RelationError(f'"{kind}" takes two or more outcomes, not {len(outcomes)}.')
    market, times = Counter(outcome.market for outcome in outcomes).most_common(1)[0]
    if times > 1:
        raise RelationError(f"Market {market} appears {times} times. A relation names each market once.")


def relation_to_json(relation: Relation) -> dict[str, Any]:
    return {
        "kind": relation.kind.value,
        "outcomes": [str(outcome) for outcome in relation.outcomes],
        "basis": relation.basis.value,
        "trusted": relation.trusted,
        "reason": relation.reason,
        "reader": relation.reader,
        "if_cancelled": [None if payout is None else str(payout) for payout in relation.if_cancelled],
        "cancellation_differs": relation.cancellation_differs,
    }


def read_relations(path: Path | str, known_markets: Container[str]) -> list[Relation]:
    """The relations in a file that holds `{"relations": [...]}`, or the list alone."""
    document = read_json(Path(path))
    entries = document.get("relations") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        raise RelationError(f'{path} is not a relations file: expected {{"relations": [...]}}.')
    relations = []
    for number, entry in enumerate(entries, start=1):
        try:
            relations.append(_relation(entry, known_markets))
        except RelationError as error:
            raise RelationError(f"{path}, relation {number}: {error}") from None
    return relations


def _relation(entry: object, known_markets: Container[str]) -> Relation:
    if not isinstance(entry, dict) or not isinstance(entry.get("outcomes"), list):
        raise RelationError('Expected an object with a "kind" and a list of "outcomes".')
    _refuse_misspelt(entry)
    kind = _choice(Kind, entry.get("kind"), "kind")
    outcomes = tuple(parse_outcome(text) for text in entry["outcomes"])
    validate(kind, outcomes)
    for outcome in outcomes:
        if outcome.market not in known_markets:
            raise RelationError(f"Unknown market {_shown(outcome.market)}: it is not in the recording.")
    basis = _choice(Basis, entry.get("basis") or Basis.PERSON, "basis")
    # A model's guess is never traded on unless the file says that somebody confirmed it.
    trusted = entry.get("trusted", basis is not Basis.MODEL)
    if not isinstance(trusted, bool):
        raise RelationError(f'"trusted" must be true or false, not {_shown(trusted)}.')
    return Relation(
        kind,
        outcomes,
        basis,
        reason=str(entry.get("reason") or ""),
        trusted=trusted,
        reader=str(entry.get("reader") or ""),
        if_cancelled=_payouts(entry.get("if_cancelled"), len(outcomes)),
    )


def _refuse_misspelt(keys: Iterable[str]) -> None:
    """Other keys are free for notes, but an ignored "Trusted": false would leave the relation traded on."""
    for key in keys:
        if key not in _KEYS and (meant := get_close_matches(key.strip().lower(), _KEYS, n=1, cutoff=0.7)):
            raise RelationError(f'{_shown(key)} is not a field of a relation. Did you mean "{meant[0]}"?')


def _payouts(values: object, count: int) -> tuple[Decimal | None, ...]:
    if values is None or values == []:
        return ()
    if not isinstance(values, list) or len(values) != count:
        raise RelationError(f'"if_cancelled" must list one payout for each of the {count} outcomes.')
    return tuple(None if value is None else _payout(value) for value in values)


def _payout(value: object) -> Decimal:
    try:
        if 0 <= (payout := Decimal(str(value))) <= 1:
            return payout
    except InvalidOperation:
        pass
    raise RelationError(f'A payout in "if_cancelled" must be from 0 to 1, or null, not {_shown(value)}.')


def _choice(choices: type[Choice], value: object, name: str) -> Choice:
    for choice in choices:
        if choice == value:
            return choice
    raise RelationError(f"{_shown(value)} is not a {name} of relation. Use one of: {', '.join(choices)}.")


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
