from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agents.desk.operating import health


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 while every process and feed is at work, else 503 and the reasons. It needs no login."""
    try:
        processes, feeds = health.process_problems(), health.feed_problems()
    except DatabaseError:
        processes, feeds = ["The database does not answer."], []
    problems = processes + feeds
    answer = {"ok": not problems, "running": not processes, "problems": problems}
    return JsonResponse(answer, status=503 if problems else 200)
