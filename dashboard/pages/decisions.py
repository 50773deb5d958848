"""The buttons of a trade's card."""

from decimal import Decimal

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from agents.access import permissions
from agents.errors import DutchbookError, NotFound, Refused
from agents.execution import attention, decisions, orders
from agents.models import Trade, TradeStatus
from agents.money import at_least
from agents.platform import clock
from agents.risk import overrides, pauses
from agents.strategy import manual_trades, resizing
from dashboard.actions import action, go_to, posted_amount
from dashboard.templatetags.figures import money
from dashboard.view_state import whole_number


def _approve(user: User, terms: str, typed_size: Decimal | None) -> Trade:
    """Approve the "trade:version" that a card showed. Every approval on a page comes through here."""
    trade_id, _colon, version = terms.partition(":")
    if whole_number(trade_id) is None or whole_number(version) is None:
        raise Refused(_("The approval did not say which terms you saw. Reload the page."))
    trade = permissions.get_trade(user, int(trade_id))
    if typed_size is not None and typed_size < trade.max_cost:
        raise Refused(_("You typed a smaller size. Price it, or clear it, before you approve."))
    return decisions.approve(user, trade, version=int(version))


@action
def approve(request: HttpRequest, user: User) -> str:
    """Approve one card or many. One that is refused does not hold up the rest."""
    approved, refusals = list[Trade](), list[DutchbookError]()
    typed_size = posted_amount(request, "max_cost") if request.POST.get("max_cost") else None
    for terms in request.POST.getlist("terms"):
        try:
            approved.append(_approve(user, terms, typed_size))
        except DutchbookError as refusal:
            refusals.append(refusal)
    if not approved and len(refusals) < 2:
        raise refusals[0] if refusals else Refused(_("Select the trades to approve first."))
    said = ngettext("Approved %d trade.", "Approved %d trades.", len(approved)) % len(approved)
    if any(trade.status == TradeStatus.PENDING for trade in approved):
        said += " " + _("A second person must approve too.")
    if refusals:
        raise Refused(" ".join([said, *map(str, refusals)]))
    return said


@action
def resize(request: HttpRequest, user: User, trade_id: int) -> str:
    trade = resizing.resize(user, permissions.get_trade(user, trade_id), posted_amount(request, "max_cost"))
    terms = {"cost": money(trade.max_cost), "profit": at_least(trade.expected_profit)}
    return _("Now at most %(cost)s, for %(profit)s. Approve it if that suits you.") % terms


@action
def reject(request: HttpRequest, user: User, trade_id: int) -> str:
    decisions.reject(user, permissions.get_trade(user, trade_id), request.POST.get("reason", "").strip())
    return _("Rejected.")


@action
def cancel(request: HttpRequest, user: User, trade_id: int) -> str:
    decisions.cancel(user, permissions.get_trade(user, trade_id), request.POST.get("reason", "").strip())
    return _("Canceled.")


@action
def requote(request: HttpRequest, user: User, trade_id: int) -> HttpResponse:
    trade = manual_trades.requote(user, permissions.get_trade(user, trade_id))
    return go_to(request, reverse("trade", args=[trade.pk]), _("Quoted again at today's prices."))


@action
def choose(request: HttpRequest, user: User, trade_id: int) -> str:
    trade, seen = permissions.get_trade(user, trade_id), posted_amount(request, "seen")
    attention.choose(user, trade, request.POST.get("choice", ""), seen=seen)
    return _("The desk is carrying that out.")


@action
def void(request: HttpRequest, user: User, trade_id: int, order_id: int) -> str:
    order = permissions.get_trade(user, trade_id).orders.filter(pk=order_id).first()
    if order is None:
        raise NotFound(_("That trade has no such order."))
    orders.declare_void(user, order)
    return _("The order is void, and the trade goes on without it.")


@action
def undo_rules(request: HttpRequest, user: User, trade_id: int) -> str:
    overrides.undo(user, permissions.get_trade(user, trade_id))
    return _("Those rules are removed.")


@action
def clear_pause(request: HttpRequest, user: User, agent_id: int) -> str:
    agent = permissions.get_agent(user, agent_id)
    paused = agent.pauses.in_force(clock.now())
    # The inbox lists pauses by their reason, and names each line by one of them.
    named = paused.filter(pk=whole_number(request.POST.get("pause", "")) or 0)
    alike = paused.filter(reason__in=named.values("reason"))
    count = pauses.clear(user, agent, list(alike.values_list("market__venue_id", flat=True)))
    return ngettext("Cleared %d market.", "Cleared %d markets.", count) % count


urlpatterns = [
    path("inbox/approve/", approve, name="approve"),
    path("inbox/<int:trade_id>/resize/", resize, name="resize"),
    path("inbox/<int:trade_id>/reject/", reject, name="reject"),
    path("inbox/<int:trade_id>/cancel/", cancel, name="cancel"),
    path("inbox/<int:trade_id>/requote/", requote, name="requote"),
    path("inbox/<int:trade_id>/choose/", choose, name="choose"),
    path("inbox/<int:trade_id>/void/<int:order_id>/", void, name="void"),
    path("inbox/<int:trade_id>/undo-rules/", undo_rules, name="undo-rules"),
    path("agents/<int:agent_id>/clear-pause/", clear_pause, name="clear-pause"),
]
