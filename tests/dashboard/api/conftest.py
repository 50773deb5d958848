import json

import pytest
from django.core.cache import cache
from django.test import Client

from agents.access import credentials


class Api:
    """A program with a token. Each call checks the status, and returns the JSON."""

    def __init__(self, secret):
        self.secret = secret
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})

    def get(self, path, status=200, /, **query):
        return self._checked(self.client.get(f"/api/v1/{path}/", query), status)

    def rows(self, path, **query):
        return self.get(path, **query)["results"]

    def post(self, path, status=200, /, **body):
        return self.send("POST", path, status, body)

    def send(self, method, path, status=200, body=None):
        text = body if isinstance(body, str) else json.dumps(body or {})
        return self._checked(
            self.client.generic(method, f"/api/v1/{path}/", text, "application/json"), status
        )

    def _checked(self, response, status):
        assert response.status_code == status, response.content
        return response.json() if response.content else None


@pytest.fixture
def api_as(bench):
    cache.clear()  # It holds the throttle's counts.
    return lambda user, scope="write": Api(credentials.issue_token(bench.admin, user, "test", scope)[1])


@pytest.fixture
def api(bench, api_as):
    return api_as(bench.admin)
