"""Without the `models` extra. `tests/project/test_wheel.py` runs a whole desk without it."""

import sys
import tomllib

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from agents import extras
from agents.errors import DutchbookError
from agents.guard import GuardError, embeddings
from agents.llm import ChatError, ask
from agents.models import CandidateSearch
from tests.running_desk import CHECKOUT

REMEDY = "make install EXTRAS=models"


@pytest.fixture(autouse=True)
def without_the_extra(monkeypatch):
    for name in extras.LIBRARIES:
        monkeypatch.setitem(sys.modules, name, None)


def test_a_plain_install_leaves_out_what_the_extra_holds():
    extra = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    names = {name.replace("_", "-") for name in extras.LIBRARIES}
    pinned = {line.partition("==")[0] for line in (CHECKOUT / "requirements.txt").read_text().splitlines()}
    assert names == {each.partition(">")[0] for each in extra["models"]}
    assert not names & pinned


def test_a_configured_model_says_how_to_add_the_extra(model):
    with pytest.raises(ChatError, match=REMEDY):
        ask(model.endpoint, [("user", "Hello")])
    assert not model.requests


def test_word_overlap_stands_in_even_for_a_model_that_was_fetched(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in embeddings.FILES:
        (tmp_path / name).touch()
    assert embeddings.best_in(tmp_path) is embeddings.word_overlap
    with pytest.raises(GuardError, match=REMEDY):
        embeddings.sentence_model(tmp_path)


def test_the_fetch_command_says_how_to_add_the_extra(tmp_path):
    with pytest.raises((CommandError, DutchbookError), match=REMEDY):
        call_command("embeddings", "fetch", str(tmp_path))


@pytest.mark.parametrize("page", ["investigator", "candidates"])
def test_the_pages_that_need_it_say_how_to_add_it(bench, client, model, page):
    CandidateSearch.objects.create(feed=bench.stored, embedding="word overlap")
    client.force_login(bench.admin)
    shown = client.get(reverse(page), follow=True).text
    assert REMEDY in shown
    assert 'id="question"' not in shown
