"""Responses during a database outage: the cause, and a kill switch that still works."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.exceptions import RequestDataTooBig
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse, RawPostDataException
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents import messages
from agents.access import credentials, permissions
from agents.errors import DutchbookError
from agents.execution import kill_switch
from agents.models import ApiToken
from agents.platform import database
from agents.risk import halt_notes
from dashboard.actions import toast

logger = logging.getLogger(__name__)


class Approvers(NamedTuple):
    by_session: dict[str, User]
    by_token: dict[str, User]


class HaltBody(msgspec.Struct):
    reason: str = ""


_known = Approvers({}, {})


def remember_approvers() -> None:
    """Cache the logins and tokens that may halt, for when the database is down."""
    global _known
    entitled = User.objects.filter(
        Q(is_superuser=True) | Q(groups__name=permissions.APPROVERS), is_active=True
    )
    logins = {(str(user.pk), user.get_session_auth_hash()): user for user in entitled}
    by_session = {}
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        data = session.get_decoded()
        if user := logins.get((data.get(SESSION_KEY, ""), data.get(HASH_SESSION_KEY, ""))):
            by_session[session.session_key] = user
    tokens = ApiToken.objects.filter(user__in=entitled).exclude(scope=ApiToken.Scope.READ)
    _known = Approvers(by_session, {token.digest: token.user for token in tokens.select_related("user")})


class DatabaseOutage:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not database.is_outage(error):
            return None
        logger.error("A request could not use the database", exc_info=error)
        is_api = request.path.startswith(reverse("api:api-root"))
        return (_answer_api if is_api else _answer_page)(request, database.cause(error))


def _answer_api(request: HttpRequest, cause: str) -> HttpResponse:
    # Only a token will do, as nothing has checked this request for forgery.
    secret = request.headers.get("Authorization", "").partition(" ")[2].strip()
    user = _known.by_token.get(credentials.digest(secret)) if secret.isascii() else None
    if user and (request.method, request.path) == ("POST", reverse("api:desk-halt")):
        try:
            return JsonResponse({"halted": _halt(user, _reason_in(request))})
        except DutchbookError as error:
            cause = f"{cause} {error}"
    return JsonResponse({"detail": cause}, status=503)


def _answer_page(request: HttpRequest, cause: str) -> HttpResponse:
    user = _known.by_session.get(request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""))
    text, status = cause, 503
    if user and (request.method, request.path) == ("POST", reverse("halt")):
        try:
            _halt(user, request.POST.get("reason", ""))
            text, status = _("Halted. No automatic order will be sent."), 200
        except DutchbookError as error:
            text = cause = f"{cause} {error}"
    elif user:
        text = messages.join(cause, _("“Halt all” still works."))
    if request.headers.get("HX-Request"):
        return toast(request, text, "success" if status == 200 else "error", status)
    context = {"cause": cause, "may_halt": bool(user), "halted": user and halt_notes.reason_for(None)}
    return render(request, "503.html", context, status=status)


def _reason_in(request: HttpRequest) -> str:
    """The halt's reason from the request. An unreadable body must not prevent the halt."""
    try:
        return msgspec.json.decode(request.body, type=HaltBody).reason
    except (msgspec.MsgspecError, UnicodeDecodeError, RawPostDataException, RequestDataTooBig):
        return ""


def _halt(user: User, reason: str) -> str:
    halt_notes.write(text := kill_switch.wording(user.username, reason), actor_id=user.pk)
    return text
