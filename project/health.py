from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agents.desk import health


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 while every process of the desk is at work, else 503 and the reasons. It needs no login."""
    try:
        problems = health.problems()
    except DatabaseError:
        problems = ["The database does not answer."]
    return JsonResponse({"ok": not problems, "problems": problems}, status=503 if problems else 200)
