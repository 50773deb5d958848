import json

import pytest

from agents.guard import Guard, word_overlap
from tests.guard.scenarios import HEALTHY, LOOPING, reworded


@pytest.fixture(params=["word overlap", "sentence model"])
def embed(request):
    return word_overlap if request.param == "word overlap" else request.getfixturevalue("sentence_model")


def judge(steps, embed):
    guard = Guard(embed=embed)
    return [guard.on_step(guard.record(**step)) for step in steps]


@pytest.mark.parametrize("name", LOOPING)
def test_a_loop_is_nudged_and_then_stopped(name, embed):
    detector, steps = LOOPING[name]
    verdicts = judge(steps, embed)
    actions = [verdict.action for verdict in verdicts]
    assert actions.index("nudge") < actions.index("stop")
    assert detector in [finding.detector for finding in verdicts[actions.index("stop")].findings]


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_work_is_left_alone(name, embed):
    verdicts = judge(HEALTHY[name], embed)
    assert {verdict.action for verdict in verdicts} == {"observe"}
    assert verdicts[-1].loop_score == 0


@pytest.mark.parametrize("name", LOOPING)
def test_a_guard_that_is_dumped_after_every_step_judges_the_same(name):
    steps, memory, verdicts = LOOPING[name][1], None, []
    for step in steps:
        guard = Guard(embed=word_overlap, memory=memory)
        verdicts.append(guard.on_step(guard.record(**step)))
        memory = json.loads(json.dumps(guard.dump()))
    assert verdicts == judge(steps, word_overlap)


def test_only_the_sentence_model_sees_a_paraphrase(sentence_model):
    thoughts = (
        "Find cheap flights to Paris",
        "Search for inexpensive flights to Paris",
        "Look for low-cost Paris flights",
    )
    steps = reworded("search", [], *thoughts)[:3]

    def detectors(embed):
        return [finding.detector for finding in judge(steps, embed)[-1].findings]

    assert "semantic repetition" in detectors(sentence_model)
    assert "semantic repetition" not in detectors(word_overlap)
