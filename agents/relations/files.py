"""Relations as JSON: what `relations --json` prints and `scan --relations` reads."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import asdict
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from agents.errors import DutchbookError
from agents.markets.files import read_documents
from agents.markets.market import Outcome, Side
from agents.relations.relation import Basis, Kind, Relation, Unread
from agents.text import one_line


class _Entry(msgspec.Struct):
    kind: Kind
    outcomes: list[object]
    basis: Basis | None = None
    trusted: bool | msgspec.UnsetType = msgspec.UNSET
    verified: bool = True
    reason: object = None
    reader: object = None
    if_cancelled: list[Decimal | None] | None = None
    unread: list[Unread] = []
    template: object = None
    # Written for people to read, and worked out again from the payouts.
    cancellation_differs: object = None


_PROBLEMS = {
    "kind": f"{{}} is not a kind of relation. Use one of: {', '.join(Kind)}.",
    "basis": f"{{}} is not a basis of relation. Use one of: {', '.join(Basis)}.",
    "trusted": '"trusted" must be true or false, not {}.',
    "verified": '"verified" must be true or false, not {}.',
    "unread": '"unread" must list objects with a "market" and a "text", not {}.',
    "if_cancelled": '"if_cancelled" must list one payout for each outcome, from 0 to 1 or null, not {}.',
}
_NOT_AN_ENTRY = 'Expected an object with a "kind" and a list of "outcomes".'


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
    """Raises a RelationError unless these outcomes can be related in this way."""
    if kind not in list(Kind):
        raise RelationError(_PROBLEMS["kind"].format(_shown(kind)))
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
        "verified": relation.verified,
        "reason": relation.reason,
        "reader": relation.reader,
        "if_cancelled": [None if payout is None else str(payout) for payout in relation.if_cancelled],
        "cancellation_differs": relation.cancellation_differs,
        "unread": [asdict(passage) for passage in relation.unread],
        "template": relation.template,
    }


def read_relations(path: Path | str, known_markets: Container[str]) -> list[Relation]:
    """The relations in a file that holds `{"relations": [...]}`, or the list alone."""
    document, *others = read_documents(path)
    if others:
        raise RelationError(f"{path} holds {len(others) + 1} JSON values in a row. It needs just one.")
    try:
        content = msgspec.json.decode(document)
        entries = msgspec.convert(content.get("relations") if isinstance(content, dict) else content, list)
    except (msgspec.DecodeError, RecursionError) as error:
        raise RelationError(f'{path} is not a relations file, {{"relations": [...]}}: {error}.') from None
    relations = []
    for number, entry in enumerate(entries, start=1):
        try:
            relations.append(_relation(entry, known_markets))
        except RelationError as error:
            raise RelationError(f"{path}, relation {number}: {error}") from None
    return relations


def _relation(fields: Any, known_markets: Container[str]) -> Relation:
    try:
        entry = msgspec.convert(fields, _Entry)
    except msgspec.ValidationError as error:
        field = re.search(rf"at `\$\.({'|'.join(_PROBLEMS)})", str(error))
        problem = _PROBLEMS[field[1]].format(_shown(fields[field[1]])) if field else _NOT_AN_ENTRY
        raise RelationError(problem) from None
    for key in fields:
        _refuse_misspelt(key)
    outcomes, payouts = tuple(map(parse_outcome, entry.outcomes)), tuple(entry.if_cancelled or ())
    validate(entry.kind, outcomes)
    for outcome in outcomes:
        if outcome.market not in known_markets:
            raise RelationError(f"Unknown market {_shown(outcome.market)}: it is not in the recording.")
    in_range = all(paid is None or (paid.is_finite() and 0 <= paid <= 1) for paid in payouts)
    if not in_range or len(payouts) not in (0, len(outcomes)):
        raise RelationError(_PROBLEMS["if_cancelled"].format(_shown(fields["if_cancelled"])))
    return Relation(
        entry.kind,
        outcomes,
        entry.basis or Basis.PERSON,
        reason=one_line(str(entry.reason or "")),
        # A model's guess is never traded on unless the file says that somebody confirmed it.
        trusted=entry.basis is not Basis.MODEL if entry.trusted is msgspec.UNSET else entry.trusted,
        reader=one_line(str(entry.reader or "")),
        if_cancelled=payouts,
        # Whoever wrote the file vouches for it, unless it says otherwise.
        accounted=entry.verified if entry.basis is Basis.STRUCTURE or not entry.verified else None,
        unread=tuple(entry.unread),
        template=one_line(str(entry.template or "")),
    )


@lru_cache
def _refuse_misspelt(key: str) -> None:
    """Other keys are free for notes, but an ignored "Trusted": false would leave the relation traded on."""
    known = _Entry.__struct_fields__
    if key not in known and (meant := get_close_matches(key.strip().lower(), known, n=1, cutoff=0.7)):
        raise RelationError(f'{_shown(key)} is not a field of a relation. Did you mean "{meant[0]}"?')


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
