"""Every failure is `{"detail": "a sentence"}`, with `fields` too where the input was at fault."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from agents.errors import DutchbookError, Forbidden, NotFound
from agents.relations.files import RelationError

_STATUSES = {Forbidden: 403, NotFound: 404, RelationError: 400}


class ErrorReport(serializers.Serializer[Any]):
    detail = serializers.CharField()


def status_of(error: DutchbookError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 409)


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, DutchbookError):
        return Response({"detail": str(error)}, status_of(error))
    if isinstance(error, exceptions.ValidationError):
        return Response({"detail": " ".join(_sentences(error.detail)), "fields": error.detail}, 400)
    if isinstance(error, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
        return Response({"detail": f"The body is larger than the limit of {limit:g} MiB."}, 413)
    if isinstance(error, SuspiciousOperation):
        return Response({"detail": str(error)}, 400)
    return views.exception_handler(error, context)


def _sentences(detail: Any, where: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _sentences(inner, where if name == "non_field_errors" else f"{where}{name}: ")
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, where)
    else:
        yield f"{where}{detail}"
