from datetime import timedelta
from decimal import Decimal

from agents import tasks
from agents.guard import embeddings
from agents.models import Candidate, CandidateSearch, Investigation, MarketVector
from agents.research.investigator import candidates, searching
from tests import embedding_model
from tests.research.investigator.moves import ANSWER, accept, propose, read


def search(bench):
    bench.watch()
    tasks.search_candidates()
    return [{row.venue_id for row in each.markets} for each in Candidate.objects.undecided(bench.stored)]


def list_a_pair(bench, name, subject):
    for stage in ("final", "semifinal"):
        bench.list(f"{name}-{stage}", question=f"Will {subject} reach the {stage}?", event=f"{name}-{stage}")


def test_markets_that_read_alike_are_listed_without_any_model(election):
    election.list("rain", question="Will it rain in the capital?", event="weather")
    assert search(election) == [{"president", "nominee"}]
    tasks.sweep_investigations()
    assert (CandidateSearch.objects.get().embedding, Investigation.objects.count()) == (searching.BY_WORDS, 0)


def test_a_series_return_matches_and_the_markets_of_one_event_are_no_candidates(bench):
    for day in ("March 3", "April 21"):
        bench.list(day, question=f"Will the harbour ferry run late on {day}?", event=day)
    for side in ("north", "south"):
        bench.list(side, question=f"Will the old stone bridge reopen its {side} lane?", event="bridge")
    for game in ("Rovers vs. United", "United vs. Rovers"):
        bench.list(game, question=f"{game}: both teams to score", event=game)
    assert search(bench) == []


def test_word_overlap_pairs_only_questions_about_the_same_subject(bench):
    questions = [
        *(f"Will the Harbour Party win the {seat} council seat?" for seat in ("OR-01", "IN-01")),
        *(f"Will {club} Town FC win on 2026-03-14?" for club in ("Alder", "Birch")),
        "Will the ferry carry more than 900 people on March 12?",
        "Will the ferry carry fewer than 900 people on March 16?",
        "Will Mayor Quill resign by March 31?",
        "Will Mayor Quill resign before 2027?",
    ]
    for number, question in enumerate(questions):
        bench.list(str(number), question=question, event=str(number))
    assert search(bench) == [{"6", "7"}]


def test_a_new_market_is_compared_with_those_of_earlier_rounds(election, monkeypatch):
    monkeypatch.setattr(searching, "ROUND", 1)
    assert (search(election), CandidateSearch.objects.get().remaining) == ([], 1)
    assert search(election) == [{"president", "nominee"}]


def test_a_dismissal_lasts_until_the_text_changes(election):
    search(election)
    candidates.dismiss(election.admin, Candidate.objects.undecided(election.stored).get())
    assert search(election) == []
    election.change("nominee", rules="Only a nomination by July counts.")
    assert search(election) == [{"president", "nominee"}]


def test_a_market_that_has_left_is_forgotten(election):
    search(election)
    election.stored.markets.filter(venue_id="nominee").update(listed=False)
    tasks.search_candidates()
    assert (MarketVector.objects.count(), Candidate.objects.undecided(election.stored).count()) == (1, 0)


def test_the_sentence_model_takes_over_and_finds_what_shares_no_words(bench, settings, sentence_model):
    bench.list("cut", question="Will the Fed cut interest rates?", event="cut")
    bench.list("lower", question="Federal Reserve lowers its interest rate?", event="lower")
    assert search(bench) == []
    settings.EMBEDDINGS_FOLDER = embedding_model.FOLDER
    assert search(bench) == [{"cut", "lower"}]


def test_a_broken_embedding_model_is_reported_and_word_overlap_stands_in(election, settings, tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in embeddings.FILES:
        (tmp_path / name).write_text("{}")
    settings.EMBEDDINGS_FOLDER = tmp_path
    assert search(election) == [{"president", "nominee"}]
    assert "Cannot load" in CandidateSearch.objects.get().problem


def test_a_candidate_is_investigated_once_and_leaves_the_list_when_related(election, model):
    model.say(read("nominee"), propose(), ANSWER)
    search(election)
    for _ in range(2):
        tasks.sweep_investigations()
        election.work()
    assert (Investigation.objects.get().status, "governor" in model.prompt(0)) == ("waiting", False)
    accept(election.admin)
    assert search(election) == []


def test_only_so_many_candidates_are_investigated_in_a_day(election, model, settings):
    settings.INVESTIGATIONS_PER_DAY, model.otherwise = 1, ANSWER
    list_a_pair(election, "cup", "the Harbour Town rowing club")
    search(election)
    counts = []
    for hours in (0, 23, 2):
        election.time += timedelta(hours=hours)
        tasks.sweep_investigations()
        election.work()
        counts.append(Investigation.objects.count())
    assert counts == [1, 1, 2]


def test_only_the_busiest_markets_are_searched(election, monkeypatch):
    monkeypatch.setattr(searching, "BUSIEST", 2)
    election.list("rain", question="Will it rain in the capital?", event="weather", volume=Decimal(10**9))
    assert (search(election), CandidateSearch.objects.get().remaining) == ([], 0)
