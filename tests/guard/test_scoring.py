import subprocess
import sys

import pytest

from agents.guard import Guard, GuardError, Outcome, Step, embeddings, sentence_model, word_overlap


def scores(guard, *steps):
    return [(verdict.loop_score, verdict.action) for verdict in map(guard.on_step, steps)]


SAME = Step("search", "a", state_hash="s")


def test_a_stutter_weighs_two_and_a_second_one_stops():
    assert scores(Guard(), *[SAME] * 4) == [(0, "observe"), (0, "observe"), (2, "nudge"), (4, "stop")]


def test_repetition_weighs_one_and_a_half_and_phantom_progress_a_half():
    alike = [Step("search", str(n), (1, n / 10), "s") for n in range(3)]
    unlike = [Step("search", str(n), (), "s") for n in range(3)]
    assert scores(Guard(), *alike)[-1] == (2, "nudge")
    assert scores(Guard(), *unlike)[-1] == (0.5, "observe")


def test_repetition_looks_at_ten_steps_only():
    def detectors(between):
        guard = Guard(nudge_at=99, stop_at=99)
        alike = [Step("search", str(n), (1, 0), "s") for n in range(3)]
        scores(guard, *alike[:2], *(Step("other", str(n), (), "s") for n in range(between)))
        return [finding.detector for finding in guard.on_step(alike[2]).findings]

    assert "semantic repetition" in detectors(7)
    assert "semantic repetition" not in detectors(8)


def test_a_clean_step_halves_the_score():
    clean = [Step("read", str(n), state_hash=str(n)) for n in range(2)]
    assert scores(Guard(), SAME, SAME, SAME, *clean)[-2:] == [(1, "observe"), (0.5, "observe")]


def test_every_loop_gets_its_own_nudge_however_high_the_score():
    guard = Guard(embed=word_overlap)
    stuck = guard.record("search", "boots", [])
    progress = [guard.record("read", n, "ok") for n in range(3)]
    seen = scores(guard, *[stuck] * 3, *progress, *[stuck] * 3)
    assert seen[2] == (3.5, "nudge")
    assert [action for _, action in seen[3:]].count("stop") == 0
    assert guard.nudge_count == 2


def test_the_nudge_says_what_was_repeated_what_came_of_it_and_what_to_try():
    guard = Guard(embed=word_overlap)
    *_, verdict = [
        guard.on_step(guard.record("search", {"q": "boots"}, "Error: index gone")) for _ in range(3)
    ]
    for words in ('search({"q": "boots"})', "index gone", "use another tool"):
        assert words in verdict.nudge


def test_a_stop_holds_until_reset():
    guard = Guard()
    scores(guard, *[SAME] * 4)
    assert guard.on_step(Step("read", state_hash="new")).should_stop
    guard.reset()
    assert (guard.loop_score, guard.nudge_count, guard.should_stop, guard.stop_reason) == (0, 0, False, "")


def test_thresholds_can_be_set():
    actions = [action for _, action in scores(Guard(nudge_at=4, stop_at=8), *[SAME] * 6)]
    assert actions == ["observe"] * 3 + ["nudge", "nudge", "stop"]


@pytest.mark.parametrize("options", [{"nudge_at": 4}, {"nudge_at": 0}, {"similarity": 85}])
def test_thresholds_that_cannot_work_are_refused(options):
    with pytest.raises(GuardError):
        Guard(**options)


def test_one_agent_that_alternates_tools_is_no_ping_pong():
    guard = Guard(nudge_at=99, stop_at=99)
    verdicts = [guard.on_step(Step("ab"[n % 2], state_hash="s")) for n in range(12)]
    assert {finding.detector for verdict in verdicts for finding in verdict.findings} == {"phantom progress"}


def test_equal_values_hash_alike():
    class Cart:
        items = None

    def hashes(args):
        step = Guard(embed=word_overlap).record("tool", args, state=Cart())
        return step.args_hash, step.state_hash

    assert hashes({"a": {"x", "y"}, 1: None}) == hashes({1: None, "a": {"y", "x"}})


@pytest.mark.parametrize(
    ("outcome", "results"),
    [
        ("error", ["Error: no", "ValueError('x')", KeyError("x"), "Failed to connect"]),
        ("empty", ["", [], "{}", "null", "No results for boots", "Nothing changed", "no items found"]),
        ("success", ["no", 0, "Errors are listed below", "None of the tests failed", None]),
        ("empty", ["No results in the error log", "No matches for warnings"]),
        ("success", ["No errors found", "0 problems found", "no type errors found", "Nothing to fix"]),
    ],
)
def test_outcomes_are_read_from_results(outcome, results):
    assert {Outcome.of(result) for result in results} == {outcome}


def test_word_overlap_says_that_it_stands_in(caplog):
    embeddings._say_once.cache_clear()
    Guard().record("search", "boots")
    assert "word overlap stands in" in caplog.text


def test_a_folder_without_the_model_is_an_error_and_no_download(tmp_path):
    with pytest.raises(GuardError, match="embeddings fetch"):
        sentence_model(tmp_path)


def test_importing_the_guard_loads_nothing_heavy():
    heavy = "{'django', 'langgraph', 'langchain_core', 'numpy', 'fastembed'}"
    code = f"import sys, agents.guard; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
