"""Decides whether a relation that was read from the rules may be traded with no person."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import lru_cache

from agents.relations.phrasebook import Account, Term
from agents.relations.relation import Relation, Unread


def with_accounts(relation: Relation, reader: str, accounts: Sequence[Account]) -> Relation:
    """The relation with its reader, its template and its unread passages. `accounts` follows its outcomes."""
    disputed = _disputed(accounts)
    unread: list[Unread] = []
    shapes: dict[object, None] = {}
    for (market, side), account in zip(relation.outcomes, accounts, strict=True):
        apart = tuple(sorted(disputed.intersection(account.terms))) if disputed else ()
        if apart or account.unread:
            passages = dict.fromkeys((*account.unread, *(account.terms[term] for term in apart)))
            unread += (Unread(market, account.unmasked(text)) for text in passages)
        # As keys, so that an event with one more bracket is still the same template.
        shapes[side, account.shape, apart] = None
    # A sentence that is harmless between two levels may break a ladder of deadlines, or the reverse.
    varies = (
        (_vary(each.days for each in accounts), _vary(each.levels for each in accounts)) if unread else ()
    )
    return Relation(
        relation.kind,
        relation.outcomes,
        relation.basis,
        relation.reason,
        reader=reader,
        if_cancelled=relation.if_cancelled,
        accounted=not unread,
        unread=tuple(unread),
        template=_digest((reader, relation.kind, varies, *shapes)),
    )


def _vary(values: Iterable[frozenset[str]]) -> bool:
    return len(set(values)) > 1


def _disputed(accounts: Sequence[Account]) -> set[Term]:
    """The terms on which the markets do not agree."""
    first = accounts[0].terms.keys()
    if all(account.terms.keys() == first for account in accounts):
        return set()
    every = {term for account in accounts for term in account.terms}
    partial = every - set(first).intersection(*(account.terms for account in accounts))
    return {
        term
        for term in partial
        if not term.slot.startswith("stated_") or sum(other.slot == term.slot for other in every) > 1
    }


@lru_cache(maxsize=4096)
def _digest(template: tuple[object, ...]) -> str:
    return hashlib.blake2b(json.dumps(template).encode(), digest_size=12).hexdigest()
