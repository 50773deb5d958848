from agents.panel import host, tables
from agents.panel.graph import Panel
from agents.panel.settings import read_settings
from agents.relations.relation import Basis
from tests.venues.demo.exchange import Exchange


def test_the_panel_objects_to_no_relation_of_the_demo():
    exchange, panel = Exchange(), Panel(read_settings())
    exchange.relate()
    markets = exchange.markets
    seating = {
        table.key: table
        for relation in exchange.relations
        if relation.basis is Basis.STRUCTURE
        for table in tables.seat(
            [markets[key] for key in relation.markets], markets.values(), relation.reader
        )
    }
    verdicts = {panel.run(host.seat_table(table, panel.settings))["verdict"] for table in seating.values()}
    assert verdicts == {"sound", "not_compared"}
