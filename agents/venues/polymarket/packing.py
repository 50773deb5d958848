"""Which markets share a socket."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence

from agents.markets.market import Market

# Snapshots are reported to stop above 500 tokens a socket.
SHARD_SIZE = 200


def pack(
    groups: Iterable[Sequence[Market]], held: Sequence[Mapping[str, str]], *, is_short: bool
) -> list[Mapping[str, str]]:
    """Market ids by YES token: for each open socket, given what it `held`, and then for new ones.

    A group shares one socket, so that its changes come in order and the latest vouches for them all. It stays
    where it is, as moving costs snapshots, unless sockets are short and likelier groups need its place.
    """
    homes = {token: number for number, markets in enumerate(held) for token in markets}
    shards: list[dict[str, str]] = [{} for _ in held]
    room, homeless = SHARD_SIZE * len(held), []
    for group in _no_larger_than_a_shard(groups):
        room -= len(group)
        home = next((homes[each.tokens[0]] for each in group if each.tokens[0] in homes), None)
        if home is None or (is_short and room < 0) or len(shards[home]) + len(group) > SHARD_SIZE:
            homeless.append(group)
        else:
            shards[home] |= _by_token(group)
    _fit(homeless, shards)
    return [
        *(old if new == old else new for old, new in zip(held, shards, strict=False)),
        *shards[len(held) :],
    ]


def _fit(groups: Iterable[Sequence[Market]], shards: list[dict[str, str]]) -> None:
    """Put each group in the fullest shard that has room for it, or else in a new one."""
    spaces = sorted((SHARD_SIZE - len(shard), number) for number, shard in enumerate(shards))
    for group in groups:
        if (place := bisect_left(spaces, (len(group), 0))) == len(spaces):
            spaces.append((SHARD_SIZE, len(shards)))
            shards.append({})
        space, number = spaces.pop(place)
        shards[number] |= _by_token(group)
        insort(spaces, (space - len(group), number))


def _no_larger_than_a_shard(groups: Iterable[Sequence[Market]]) -> Iterator[Sequence[Market]]:
    return (
        group[start : start + SHARD_SIZE] for group in groups for start in range(0, len(group), SHARD_SIZE)
    )


def _by_token(markets: Sequence[Market]) -> dict[str, str]:
    return {market.tokens[0]: market.id for market in markets}
