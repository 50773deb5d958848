import itertools
import sqlite3
import threading

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from msgspec.structs import replace

from agents.panel import behaviours, host
from agents.panel.behaviours.workflow import Workflow
from agents.panel.graph import Panel
from agents.panel.settings import read_settings
from agents.panel.state import latest_votes
from agents.panel.wording import Wording

SETTINGS = read_settings()


def table(*words):
    return host.deal(SETTINGS.seat_names(len(words)), [Wording(word) for word in words], [], SETTINGS)


def outcome(state):
    return state["verdict"], [state["seats"].index(each["seat"]) for each in state["eliminations"]]


def vote(seat, phase_id, target):
    return {seat: {"round": 1, "phase_id": phase_id, "seat": seat, "target": target, "reason": ""}}


def play(monkeypatch, behaviour):
    monkeypatch.setitem(behaviours.REGISTRY, "workflow", lambda settings, endpoint: behaviour)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("high high high high", ("sound", [])),
        ("high low high high", ("unsound", [1])),
        ("high high low", ("unsound", [2])),
        ("high low high low high", ("unsound", [1, 3])),
        ("mid high high low", ("unsound", [0, 3])),
        ("high low", ("undecided", [])),
        ("high mid low", ("undecided", [])),
        ("high low mid high low", ("undecided", [2])),
    ],
)
def test_the_odd_ones_go_out_and_the_review_ends_as_it_should(words, expected):
    assert outcome(Panel(SETTINGS).run(table(*words.split()))) == expected


def test_an_even_split_is_a_tie_however_the_seats_are_ordered():
    for words in set(itertools.permutations(["high", "low"] * 2)):
        state = Panel(SETTINGS).run(table(*words))
        assert (outcome(state), state["tied"]) == (("undecided", []), state["seats"])


def test_the_round_limit_leaves_it_undecided():
    state = Panel(replace(SETTINGS, rounds=1)).run(table("high", "high", "high", "low"))
    assert outcome(state) == ("undecided", [3])


def test_a_seats_latest_vote_is_kept_whatever_order_they_arrive_in():
    assert latest_votes(vote("Alder", 2, "Birch"), vote("Alder", 2, "")) == vote("Alder", 2, "")
    for first, second in itertools.permutations([vote("Alder", 2, "Birch"), vote("Alder", 4, "Cedar")]):
        assert latest_votes(first, second) == vote("Alder", 4, "Cedar")


def test_a_stale_vote_is_not_counted():
    state = Panel(SETTINGS).run(table("high", "high", "high"))
    votes = vote("Alder", 2, "Birch") | vote("Cedar", 2, "Birch") | vote("Birch", 4, "Cedar")
    [out] = host.count(state | {"phase_id": 4, "votes": votes}, 5)["eliminations"]
    assert (out["seat"], out["votes"]) == ("Cedar", 1)


def test_votes_that_race_are_all_counted(monkeypatch):
    together = threading.Barrier(4, timeout=30)

    class Racing(Workflow):
        def vote(self, view):
            together.wait()
            return super().vote(view)

    play(monkeypatch, Racing())
    state = Panel(SETTINGS).run(table("high", "high", "high", "high"))
    assert [each["seat"] for each in state["counted"]] == state["seats"]


def test_speeches_are_only_ever_appended():
    heard = [state["speeches"] for state in Panel(SETTINGS).steps(table("high", "low", "high", "high"))]
    assert all(later[: len(earlier)] == earlier for earlier, later in itertools.pairwise(heard))
    assert len(heard[-1]) == 4 + 3


@pytest.mark.parametrize("turn", ["speak", "vote"])
def test_a_review_resumes_from_its_checkpoint_after_a_crash(monkeypatch, tmp_path, turn):
    spoke, crashes = [], [OSError("The worker died.")]

    class Mortal(Workflow):
        def speak(self, view):
            if turn == "speak" and view["seat"] == "Cedar" and crashes:
                raise crashes.pop()
            spoke.append((view["round"], view["seat"]))
            return super().speak(view)

        def vote(self, view):
            if view["seat"] == "Cedar" and crashes:
                raise crashes.pop()
            return super().vote(view)

    def sit():
        saver = SqliteSaver(sqlite3.connect(tmp_path / "checkpoints", check_same_thread=False))
        return list(Panel(SETTINGS, saver=saver).steps(table("high", "low", "high", "high"), "one"))[-1]

    play(monkeypatch, Mortal())
    with pytest.raises(OSError, match="died"):
        sit()
    assert outcome(sit()) == outcome(sit()) == ("unsound", [1])
    assert len(spoke) == len(set(spoke)) == 7
