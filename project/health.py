from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agents.ops import health

ESSENTIAL = {health.DATABASE, health.REDIS, *health.PROCESSES}


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 while the whole desk is at work, else 503 and the reasons. It needs no login."""
    problems = health.problems()
    answer = {
        "ok": not problems,
        "running": not any(problem.key in ESSENTIAL for problem in problems),
        "problems": list(dict.fromkeys(problem.summary for problem in problems)),
    }
    return JsonResponse(answer, status=503 if problems else 200)
