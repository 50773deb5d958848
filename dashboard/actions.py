"""Buttons and small forms: each posts with htmx, calls the desk, and is answered with a toast."""

from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render, resolve_url
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, reswap, retarget

from agents.errors import DutchbookError, Forbidden, NotFound, Refused

_STATUSES: dict[type[DutchbookError], int] = {Forbidden: 403, NotFound: 404}


def action(work: Callable[..., str | HttpResponse]) -> Callable[..., HttpResponse]:
    """Make a view of `work(request, user, **arguments)`, which returns what to tell the user."""

    @require_POST
    @wraps(work)
    def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            return HttpResponseClientRedirect(resolve_url("login"))
        try:
            result = work(request, request.user, **arguments)
        except DutchbookError as error:
            return toast(request, str(error), "error", _STATUSES.get(type(error), 409))
        return result if isinstance(result, HttpResponse) else toast(request, result, "success", 200)

    return view


def go_to(request: HttpRequest, url: str, message: str) -> HttpResponse:
    """Redirect to another page, and show the toast there."""
    messages.success(request, message)
    return HttpResponseClientRedirect(url)


def posted_amount(request: HttpRequest, name: str) -> Decimal:
    text = request.POST.get(name, "").strip()
    try:
        amount = Decimal(text.removeprefix("$"))
        if amount.is_finite() and abs(amount) < 10**12:
            return amount
    except InvalidOperation:
        pass
    raise Refused(_("“%(text)s” is not an amount. Write it like 1250.50.") % {"text": text[:40]})


def toast(request: HttpRequest, text: str, level: str, status: int) -> HttpResponse:
    response = render(request, "shell/toast.html", {"text": text, "level": level}, status=status)
    return reswap(retarget(response, "#toasts"), "beforeend")
