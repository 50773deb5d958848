import runpy
from dataclasses import asdict
from urllib.parse import urlsplit

import pytest

from agents.venues.polymarket import contracts
from agents.venues.polymarket.endpoints import Endpoints
from project import environment
from project.settings import polymarket as polymarket_settings
from tests.venues.polymarket.reading import listed, quick_feed


def test_without_an_exchange_every_address_is_still_on_loopback():
    hosts = {urlsplit(address).hostname for address in asdict(Endpoints.from_settings()).values()}
    assert hosts == {"127.0.0.1"}


def test_the_exchange_replaces_every_address(exchange):
    assert asdict(Endpoints.from_settings()) == exchange.addresses


def read_settings(monkeypatch, **variables):
    monkeypatch.setattr(environment, "env", environment.Environment(variables))
    return runpy.run_path(polymarket_settings.__file__)


SANDBOX = {"POLY_CHAIN_ID": "80002", "POLY_RPC_URL": "http://127.0.0.1:1"}
GAMMA = {"POLY_GAMMA_CLIENT_ID": "me", "POLY_GAMMA_CLIENT_SECRET": "hush"}


def test_the_sandbox_uses_no_production_host(monkeypatch, settings):
    read = read_settings(monkeypatch, **SANDBOX)
    settings.POLY_SANDBOX, settings.POLY_ENDPOINTS = read["POLY_SANDBOX"], read["POLY_ENDPOINTS"]
    assert not set(asdict(Endpoints.from_settings()).values()) & set(asdict(Endpoints()).values())


def test_every_contract_can_be_moved_in_the_sandbox_and_none_on_polygon(monkeypatch):
    known = [each for each in vars(contracts).values() if isinstance(each, contracts.Contract)]
    moved = {each.setting: "0x" + "ab" * 20 for each in known}
    assert read_settings(monkeypatch, **SANDBOX, **moved)["POLY_CONTRACTS"] == moved
    with pytest.raises(environment.SettingError, match="only for the sandbox"):
        read_settings(monkeypatch, **moved)
    with pytest.raises(environment.SettingError, match="Amoy node"):
        read_settings(monkeypatch, POLY_CHAIN_ID="80002")


def test_the_sandboxs_credentials_go_to_its_catalogue_alone(monkeypatch, settings, exchange):
    assert read_settings(monkeypatch, **GAMMA)["POLY_GAMMA_SECRET_HEADERS"] == {}
    read = read_settings(monkeypatch, **SANDBOX, **GAMMA)
    settings.POLY_GAMMA_SECRET_HEADERS = read["POLY_GAMMA_SECRET_HEADERS"]
    exchange.markets.add(version="v2")
    feed = quick_feed()
    feed.books(listed(feed))
    assert {seen.route: seen.headers.get("x-client-secret") for seen in exchange.requests} == {
        "GET /events/keyset": "hush",
        "GET /v2/resolutions": None,
        "POST /books": None,
    }
