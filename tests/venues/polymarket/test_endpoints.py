from dataclasses import asdict
from urllib.parse import urlsplit

from agents.venues.polymarket.endpoints import Endpoints


def test_without_an_exchange_every_address_is_still_on_loopback():
    hosts = {urlsplit(address).hostname for address in asdict(Endpoints.from_settings()).values()}
    assert hosts == {"127.0.0.1"}


def test_the_exchange_replaces_every_address(exchange):
    assert asdict(Endpoints.from_settings()) == exchange.addresses
