import pytest

from tests.research.investigator.moves import list_an_election


@pytest.fixture
def election(bench):
    list_an_election(bench)
    return bench
