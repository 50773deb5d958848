from agents.markets.market import Outcome
from agents.relations.groups import groups_of
from agents.relations.relation import Kind, Relation


def tie(markets, **fields):
    return Relation(Kind.AT_MOST_ONE, tuple(map(Outcome, markets)), **fields)


def test_trusted_relations_join_markets_and_untrusted_ones_do_not():
    joined, apart = (tie("ba"), tie("cde"), tie("ae")), tie("xy")
    groups = groups_of([*joined, apart, tie("ax", trusted=False)])
    assert [(group.markets, group.relations) for group in groups] == [
        (tuple("abcde"), joined),
        (tuple("xy"), (apart,)),
    ]
