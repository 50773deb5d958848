"""The baskets that are held, and when their cash comes back."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.models import Agent, Position, Trade
from agents.models.trades import UNFINISHED
from agents.money import total
from agents.portfolio import positions
from agents.research.cards import Line
from agents.strategy import manual_trades
from dashboard.actions import action, go_to, posted_amount
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PAGE_SIZE = 20
MOST_DAYS = 12
MOST_ENDED = 8


def baskets(view: ViewState) -> Context:
    agent = view.agent
    held = (
        agent.positions.open()
        .with_holdings()
        .order_by(
            F("proof_lost_at").asc(nulls_last=True), "-warning", F("returns_at").asc(nulls_last=True), "pk"
        )
    )
    page = Paginator(held, PAGE_SIZE).get_page(view.query.get("page"))
    busy = dict(agent.trades.filter(status__in=UNFINISHED).values_list("position", "pk"))
    return {
        "page": page,
        "baskets": [_basket(position, busy.get(position.pk)) for position in page],
        "redeemable": bool(positions.resolved(agent)),
    }


def _basket(position: Position, trade_id: int | None) -> Context:
    holdings = position.holdings.all()
    return {
        "position": position,
        "untrusted": [relation for relation in position.relations if not relation.trusted]
        if position.proof_lost_at
        else [],
        "lines": [Line(holding.market.market, holding.outcome, holding.shares) for holding in holdings],
        "resolved": any(holding.market.settled for holding in holdings),
        "trade_id": trade_id,
    }


def calendar(view: ViewState) -> Context:
    by_day = _payouts_by_day(view.agent)
    undated, days = by_day.pop(None, None), sorted(day for day in by_day if day)
    most = max(by_day.values(), default=0) or 1
    ended = view.agent.positions.exclude(closed_at=None).defer("proof").order_by("-closed_at")
    return {
        "days": [(day, by_day[day], f"{by_day[day] / most:.2%}") for day in days[:MOST_DAYS]],
        "later": total(by_day[day] for day in days[MOST_DAYS:]),
        "undated": undated,
        "ended": ended[:MOST_ENDED],
    }


def _payouts_by_day(agent: Agent) -> dict[date | None, Decimal]:
    by_day: dict[date | None, Decimal] = defaultdict(Decimal)
    for at, payout in agent.positions.filter(closed_at=None, guaranteed__gt=0).values_list(
        "returns_at", "guaranteed"
    ):
        by_day[timezone.localdate(at) if at else None] += payout
    return by_day


def _show(request: HttpRequest, trade: Trade) -> HttpResponse:
    return go_to(request, reverse("trade", args=[trade.pk]), _("Priced and queued."))


@action
def close(request: HttpRequest, user: User, position_id: int) -> HttpResponse:
    percent = posted_amount(request, "percent") if request.POST.get("percent") else None
    return _show(request, manual_trades.close(user, permissions.get_position(user, position_id), percent))


@action
def roll(request: HttpRequest, user: User, position_id: int) -> HttpResponse:
    return _show(request, manual_trades.roll(user, permissions.get_position(user, position_id)))


@action
def redeem(request: HttpRequest, user: User, position_id: int) -> str:
    position = permissions.get_position(user, position_id)
    manual_trades.redeem(user, position.agent, position)
    return _("Redeeming.")


@action
def redeem_all(request: HttpRequest, user: User, agent_id: int) -> str:
    manual_trades.redeem(user, permissions.get_agent(user, agent_id))
    return _("Redeeming.")


_KINDS = ("trade", "position", "cycle")
page = Page(
    "positions/page.html",
    (
        Region("baskets", "positions/baskets.html", baskets, _KINDS),
        Region("calendar", "positions/calendar.html", calendar, _KINDS),
    ),
)

urlpatterns = [
    path("positions/", page, name="positions"),
    path("positions/<int:position_id>/close/", close, name="close"),
    path("positions/<int:position_id>/roll/", roll, name="roll"),
    path("positions/<int:position_id>/redeem/", redeem, name="redeem"),
    path("agents/<int:agent_id>/redeem/", redeem_all, name="redeem-all"),
]
