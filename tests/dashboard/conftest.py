import pytest


@pytest.fixture
def admin(bench, client):
    """A client that is logged in as the bench's admin."""
    client.force_login(bench.admin)
    return client
