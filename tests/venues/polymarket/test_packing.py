from hypothesis import given, settings
from hypothesis import strategies as st

from agents.venues.polymarket.packing import SHARD_SIZE, pack
from tests.factories import market

MARKETS = [market(str(number), tokens=(f"yes-{number}", f"no-{number}")) for number in range(1500)]


def groups_of(sizes):
    markets = iter(MARKETS)
    return [[next(markets) for _ in range(size)] for size in sizes]


@settings(max_examples=30)
@given(st.lists(st.integers(1, 250), max_size=6), st.lists(st.integers(1, 250), max_size=6), st.booleans())
def test_each_market_has_one_socket_and_a_group_that_fits_shares_it(before, sizes, is_short):
    groups = groups_of(sizes)
    shards = pack(groups, pack(groups_of(before), [], is_short=False), is_short=is_short)
    assert sorted(int(key) for shard in shards for key in shard.values()) == list(range(sum(sizes)))
    assert all(len(shard) <= SHARD_SIZE for shard in shards)
    homes = {key: number for number, shard in enumerate(shards) for key in shard.values()}
    assert all(len({homes[each.id] for each in group}) == 1 for group in groups if len(group) <= SHARD_SIZE)


def test_a_new_order_moves_nothing_while_there_are_sockets_for_all():
    groups = groups_of([120, 90, 70, 150, 30])
    held = pack(groups, [], is_short=False)
    assert list(map(id, pack(groups[::-1], held, is_short=False))) == list(map(id, held))
