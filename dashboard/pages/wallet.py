"""The wallet: its approvals, its differences from the ledger, and all that it holds and has done."""

import json
from collections.abc import Callable

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.errors import DutchbookError, Refused
from agents.execution.wallet import allowances, browser_signing, differences, funding, summary
from agents.platform import clock
from agents.strategy import converting
from dashboard.actions import action, posted_amount
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState, view_state_of, whole_number, zone_of


def status(view: ViewState) -> Context:
    if view.chosen is None or not view.agent.is_live:
        return {}
    return {"wallet": summary.state(view.agent), "seen": json.dumps(view.agent.differences)}


def frame(view: ViewState) -> Context:
    return status(view) | {
        "address": summary.address_for(view.user, view.chosen),
        "live_agents": [agent for agent in view.agents if agent.is_live],
    }


def _listing(template: str, read: Callable[[str, HttpRequest], Context]) -> Callable[..., HttpResponse]:
    """Make a view of data from the Data API. The page fetches it after loading, as it may be slow."""

    @login_required
    def listing(request: HttpRequest) -> HttpResponse:
        view = view_state_of(request, {})
        try:
            address = summary.address_for(view.user, view.chosen)
            if not address:
                raise Refused(_("There is no wallet to show."))
            context = read(address, request)
        except DutchbookError as error:
            context = {"problem": str(error)}
        with timezone.override(zone_of(request.COOKIES)):
            return render(request, template, context | {"agent": view.chosen})

    return listing


def _holdings(address: str, request: HttpRequest) -> Context:
    return {"holdings": summary.holdings(address), "read_at": clock.now()}


def _history(address: str, request: HttpRequest) -> Context:
    moves, cursor = summary.history(address, request.GET.get("cursor", ""))
    return {"moves": moves, "cursor": cursor}


@action
def update_approval(request: HttpRequest, user: User, agent_id: int) -> str:
    allowances.update(user, permissions.get_agent(user, agent_id), posted_amount(request, "amount"))
    return _("The request is ready to sign.")


@action
def sign(request: HttpRequest, user: User, agent_id: int, request_id: int) -> str:
    allowances.sign_on_server(user, permissions.get_agent(user, agent_id), request_id)
    return _("The server is signing it.")


@action
def withdraw(request: HttpRequest, user: User, agent_id: int, request_id: int) -> str:
    allowances.withdraw(user, permissions.get_agent(user, agent_id), request_id)
    return _("Withdrawn.")


@action
def next_step(request: HttpRequest, user: User, agent_id: int, request_id: int) -> HttpResponse:
    return JsonResponse(browser_signing.next_step(user, permissions.get_agent(user, agent_id), request_id))


@action
def permit(request: HttpRequest, user: User, agent_id: int, request_id: int) -> HttpResponse:
    agent, posted = permissions.get_agent(user, agent_id), request.POST
    signed = (
        posted.get("grant", ""),
        whole_number(posted.get("deadline", "")) or 0,
        posted.get("signature", ""),
    )
    return JsonResponse(browser_signing.permit_transaction(user, agent, request_id, *signed))


@action
def book(request: HttpRequest, user: User, agent_id: int) -> str:
    try:
        seen = json.loads(request.POST.get("seen", ""))
    except ValueError:
        raise Refused(_("Say which difference to book. Load the page again.")) from None
    differences.book(user, permissions.get_agent(user, agent_id), seen)
    return _("Booked. The ledger and the wallet agree.")


@action
def allocate(request: HttpRequest, user: User, agent_id: int) -> str:
    funding.allocate(user, permissions.get_agent(user, agent_id), posted_amount(request, "amount"))
    return _("Saved.")


@action
def convert(request: HttpRequest, user: User, agent_id: int) -> str:
    converting.allow_converting(user, permissions.get_agent(user, agent_id), "converts" in request.POST)
    return _("Saved.")


_KINDS = ("agent", "trade", "position", "cycle")
page = Page(
    "wallet/page.html",
    (
        Region("status", "wallet/status.html", status, _KINDS),
        Region("grants", "wallet/grants.html", status, _KINDS),
    ),
    context=frame,
    needs_agent=False,
)

_AGENT = "agents/<int:agent_id>/wallet"
_REQUEST = f"{_AGENT}/requests/<int:request_id>"
urlpatterns = [
    path("wallet/", page, name="wallet"),
    path("wallet/holdings/", _listing("wallet/holdings.html", _holdings), name="wallet-holdings"),
    path("wallet/history/", _listing("wallet/history.html", _history), name="wallet-history"),
    path(f"{_AGENT}/update-approval/", update_approval, name="update-approval"),
    path(f"{_AGENT}/book/", book, name="book-difference"),
    path(f"{_AGENT}/allocate/", allocate, name="allocate"),
    path(f"{_AGENT}/convert/", convert, name="allow-converting"),
    path(f"{_REQUEST}/sign/", sign, name="sign-approval"),
    path(f"{_REQUEST}/withdraw/", withdraw, name="withdraw-approval"),
    path(f"{_REQUEST}/next/", next_step, name="approval-step"),
    path(f"{_REQUEST}/permit/", permit, name="approval-permit"),
]
