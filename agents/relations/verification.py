"""Decides whether a relation that was read from the rules may be traded with no person."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from agents.relations.phrasebook import Account, Term
from agents.relations.relation import Relation, Unread


def with_accounts(relation: Relation, reader: str, accounts: Sequence[Account]) -> Relation:
    """The relation with its reader, its template and its unread passages. `accounts` follows its outcomes."""
    disputed = _disputed(accounts)
    unread: list[Unread] = []
    shapes: list[object] = []
    for outcome, account in zip(relation.outcomes, accounts, strict=True):
        apart = sorted(term for term in account.terms if term in disputed) if disputed else []
        passages = (*account.unread, *(account.terms[term] for term in apart))
        unread += (Unread(outcome.market, text) for text in dict.fromkeys(passages))
        shapes.append((outcome.side.value, account.shape, *map(tuple, apart)))
    # A sentence that is harmless between two levels may break a ladder of deadlines, or the reverse.
    varies = len({each.days for each in accounts}) > 1, len({each.levels for each in accounts}) > 1
    # An event with one more bracket is still the same template.
    template = _digest((reader, relation.kind.value, varies, *dict.fromkeys(shapes)))
    return replace(relation, reader=reader, accounted=not unread, unread=tuple(unread), template=template)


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
    return hashlib.blake2b(repr(template).encode(errors="replace"), digest_size=12).hexdigest()
