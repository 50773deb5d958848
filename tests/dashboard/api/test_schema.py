"""Schemathesis makes requests from the schema, good and bad, against a desk with rows of each kind."""

import os

import hypothesis
import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from hypothesis import strategies
from rest_framework.throttling import UserRateThrottle
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from agents.models import AgentEvent, Fill, Opportunity, Position, Review, Rule, StoredRelation, Trade
from tests.dashboard.mishaps import fail_a_leg

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 5))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# A random name is never found, and its request would stop short of the desk.
REAL_NAMES = {
    "agent": "trader",
    "feed": "demo",
    "addresses": ["fresh-a", "fresh-b"],
    "outcomes": ["fresh-a:yes", "waiting-a:yes"],
}
MODELS = {
    "events": AgentEvent,
    "fills": Fill,
    "reviews": Review,
    "opportunities": Opportunity,
    "positions": Position,
    "relations": StoredRelation,
    "rules": Rule,
    "trades": Trade,
}


def test_the_schema_is_valid_and_nothing_in_it_was_guessed():
    GENERATOR_STATS.reset()
    validate_schema(SchemaGenerator().get_schema(public=True))
    assert not GENERATOR_STATS


@pytest.fixture
def one_connection(monkeypatch):
    """So that each request can be rolled back, and the next finds the desk as it was."""
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", None)
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_no_request_causes_a_server_error_or_an_undocumented_answer(api, bench, request):
    bench.hold("held")
    fail_a_leg(bench, "half-built")
    bench.race("waiting")
    bench.cycle()
    bench.race("fresh")
    bench.watch()
    ids = {name: list(model.objects.values_list("pk", flat=True)) for name, model in MODELS.items()}
    ids |= {"markets": ["fresh-a"], "books": ["fresh-a"], "exports": ["gains"]}
    schema = schemathesis.openapi.from_dict(api.get("schema"))
    schema.app = WSGIHandler()
    request.getfixturevalue("one_connection")

    for result in schema.get_all_operations():
        operation = result.ok()
        real_ids = ids.get(operation.path.split("/")[3], [bench.agent.pk])
        for mode in GenerationMode:
            fuzz(operation.as_strategy(generation_mode=mode), real_ids, api.secret)


def fuzz(cases, real_ids, secret):
    @hypothesis.settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(cases, strategies.sampled_from([*real_ids, 0]), strategies.booleans())
    def send(case, real_id, as_made):
        if case.path_parameters:
            case.path_parameters["id"] = real_id
        if isinstance(case.body, dict) and not as_made:
            case.body = {name: REAL_NAMES.get(name, value) for name, value in case.body.items()}
        with transaction.atomic():
            case.call_and_validate(headers={"Authorization": f"Bearer {secret}"}, checks=CHECKS)
            transaction.set_rollback(True)

    send()
