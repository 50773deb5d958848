import pytest


@pytest.fixture
def exchange(settings):
    """An empty local exchange, which the settings point at. Give `exchange.environment` to a real desk."""
    from tests.exchange.server import Exchange

    with Exchange() as exchange:
        settings.POLY_ENDPOINTS = exchange.addresses
        yield exchange
