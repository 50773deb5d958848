from pathlib import Path

import pytest

from agents.guard import embeddings

FOLDER = Path("~/.cache/dutchbook-tests/embeddings").expanduser()


@pytest.fixture(scope="session")
def sentence_model():
    """The real embedding model. Tests stay on loopback, so it has to be fetched beforehand."""
    if not embeddings.is_fetched(FOLDER):
        pytest.skip(f"the embedding model is absent: run `dutchbook embeddings fetch {FOLDER}`")
    return embeddings.sentence_model(FOLDER)
