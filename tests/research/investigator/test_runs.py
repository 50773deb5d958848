import json
from dataclasses import replace

import pytest
from django.core import serializers
from django.db import connection

from agents import tasks
from agents.errors import Forbidden, Refused
from agents.graphs import investigation
from agents.models import AgentEvent, Investigation, InvestigationStep
from agents.platform import checkpoints, leases
from agents.research.investigator import moves, runs
from tests.research.investigator.moves import ANSWER, QUESTION, carry_on, investigate, move, propose, read
from tests.scripted_model import KEY, Refusal, Silence, Status


def test_it_searches_reads_and_answers(election, model):
    search, known = (
        move("search_markets", query="governor nomination"),
        move("list_relations", market="nominee"),
    )
    run = investigate(election, model, search, read("nominee"), known, ANSWER)
    assert (run.status, run.outcome, run.tokens) == ("answered", "That is all.", 400)
    found = json.loads(run.steps.first().result)
    assert [each["market"] for each in found] == ["nominee", "president"]
    assert '"event": "Event primary"' in model.prompt()


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("I think they are related.", "not one complete JSON object"),
        ('{"thought": "cut sh', "not one complete JSON object"),
        ('{"thought": "\\ud800", "action": {"tool": "answer", "text": ""}}', "not one complete JSON object"),
        (move("answer", text="\0"), "not one complete JSON object"),
        (move("confirm_relation", market="nominee"), "Invalid value 'confirm_relation'"),
        (move("read_rules"), "missing required field `market`"),
        (read("senate"), "no market with the id senate"),
        (move("search_markets", query="?"), "no word to search for"),
        (move("price_basket", markets=[]), "Name from 1 to 30"),
        (move("price_basket", markets=["nominee"], budget=-100), "above zero"),
        (propose("implies", "president", "nominee"), "is not an outcome"),
        (propose("implies", "president:yes"), "exactly two outcomes"),
        (propose("implies", "president:yes", "senate:yes"), "no market with the id senate"),
    ],
)
def test_a_bad_move_comes_back_as_a_correction(election, model, reply, words):
    run = investigate(election, model, reply, ANSWER)
    assert run.status == "answered"
    assert words in model.prompt()
    assert run.steps.first().correction in model.requests[1]["messages"][-1]["content"] != ""
    assert not election.stored.relations.exists()


def test_json_is_found_behind_reasoning_and_inside_a_fence():
    reply = f"<think>{{maybe}}</think>Here:\n```json\n{json.dumps(ANSWER)}\n```"
    assert moves.parse(reply).action == moves.Answer("That is all.")


def test_a_loop_is_nudged_and_then_stopped(election, model):
    model.otherwise = read("nominee")
    run = investigate(election, model)
    assert (run.status, run.steps.count()) == ("looping", 4)
    nudge = model.requests[-1]["messages"][-1]
    assert nudge["role"] == "system"
    assert "read_rules" in nudge["content"]
    assert "stutter" in run.outcome


def test_the_step_cap_ends_a_run(election, model):
    for number in range(12):
        election.list(f"m{number}", event=f"e{number}")
    election.watch()
    run = investigate(election, model, *(read(f"m{number}") for number in range(12)))
    assert (run.status, len(model.requests)) == ("out_of_steps", 10)


def test_the_token_budget_ends_a_run(election, model, settings):
    settings.INVESTIGATOR_TOKENS = 150
    run = investigate(election, model, read("nominee"), read("president"), ANSWER)
    assert (run.status, run.tokens) == ("out_of_tokens", 200)
    assert model.requests[1]["max_completion_tokens"] == 50


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Status(429), "rate_limited"),
        (Refusal(), "refused"),
        (Status(503), "unavailable"),
        (Silence(), "timed_out"),
    ],
)
def test_a_model_that_fails_ends_the_run_in_a_clear_state(election, model, settings, reply, status):
    if status == "timed_out":
        settings.MODEL_ENDPOINT = replace(model.endpoint, timeout=0.2)
    run = investigate(election, model, reply)
    assert (run.status, run.lease_token) == (status, "")
    assert run.outcome


def test_without_a_model_the_question_is_refused_with_what_to_set(election):
    with pytest.raises(Refused, match="DUTCHBOOK_MODEL_URL"):
        runs.ask(election.admin, election.agent, QUESTION)


def test_a_viewer_cannot_spend_tokens(election, model):
    with pytest.raises(Forbidden):
        runs.ask(election.person("viewer", "viewer"), election.agent, QUESTION)


def test_an_answer_is_reused_until_the_rules_that_it_read_change(election, model):
    first = investigate(election, model, read("nominee"), ANSWER)
    election.change("president", rules="It was not read.")
    election.watch()
    assert (investigate(election, model), len(model.requests)) == (first, 2)
    election.change("nominee", rules="Only a nomination by July counts.")
    election.watch()
    assert investigate(election, model, ANSWER) != first


def test_an_answer_that_looked_at_prices_is_not_reused(election, model):
    first = investigate(election, model, read("nominee"), move("price_basket", markets=["nominee"]), ANSWER)
    assert investigate(election, model, ANSWER) != first


def test_a_lost_task_is_found_by_the_sweep(election, model):
    model.say(ANSWER)
    run = runs.ask(election.admin, election.agent, QUESTION)
    election.queued.clear()
    tasks.sweep_investigations()
    assert carry_on(election, run).status == "answered"


def test_a_dead_workers_run_goes_on_from_its_last_step(election, model, monkeypatch):
    def die(*arguments):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(investigation.steps, "watch", die)
        with pytest.raises(SystemExit):
            investigate(election, model, read("nominee"), ANSWER)
    run = Investigation.objects.get()
    tasks.run_investigation(investigation_id=run.pk)
    assert len(model.requests) == 1, "The lease is still held."
    election.time += leases.LENGTH
    tasks.sweep_investigations()
    assert (carry_on(election, run).status, len(model.requests)) == ("answered", 2)


def test_a_run_that_is_canceled_while_the_model_thinks_does_nothing_more(election, model):
    def cancel_first(request):
        runs.cancel(election.admin, Investigation.objects.get())
        connection.close()
        return propose()

    run = investigate(election, model, cancel_first)
    assert (run.status, run.steps.count(), election.stored.relations.count()) == ("canceled", 0, 0)


def test_the_key_is_in_no_row_and_no_checkpoint(election, model):
    investigate(election, model, Status(500, f"Bad key {KEY}"), question="First")
    run = investigate(election, model, move("read_rules", KEY, market=KEY), propose())
    rows = [*Investigation.objects.all(), *InvestigationStep.objects.all(), *AgentEvent.objects.all()]
    saved = list(checkpoints.saver().list({"configurable": {"thread_id": f"investigation-{run.pk}"}}))
    assert saved[0].checkpoint["channel_values"]["errors"] == 1
    assert KEY not in serializers.serialize("json", rows) + repr(saved)
    assert set(model.keys) == {KEY}
