"""The OpenAPI schema, and the page that lets a person try it."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.views.generic import TemplateView
from drf_spectacular.openapi import AutoSchema

from dashboard.api.errors import ErrorReport

FAILURES = {
    "400": "The input is malformed.",
    "401": "No valid token was sent.",
    "403": "The caller's role, or the token's scope, does not allow it.",
    "404": "There is no such thing among the caller's agents.",
    "409": "The desk's state or rules do not allow it now.",
    "413": "The body is too large.",
    "429": "Too many requests. Retry-After says how long to wait.",
    "503": "The database, or the feed that was asked for books, does not answer.",
}

docs = login_required(TemplateView.as_view(template_name="api/docs.html"))


class SchemaWithFailures(AutoSchema):
    def _get_response_bodies(self, direction: Any = "response") -> Any:
        error = {"application/json": {"schema": self.resolve_serializer(ErrorReport, direction).ref}}
        failures = {
            status: {"description": meaning, "content": error}
            for status, meaning in FAILURES.items()
            if self.method != "GET" or status != "409"
        }
        return {**super()._get_response_bodies(direction), **failures}
