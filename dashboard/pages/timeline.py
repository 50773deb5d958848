"""One trade from its proposal to the settlement of what it bought."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import Q
from django.urls import path
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.execution import orders
from agents.models import Account, LedgerEntry, Order, Trade
from agents.money import total
from agents.portfolio import attribution
from dashboard.charts import waterfall
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.templatetags.figures import cents, money, shares
from dashboard.view_state import ViewState

# Where steps share a moment, this is the order in which they happen.
EARLY, ORDERS, LATE, SETTLEMENT = range(4)
_BEFORE_ORDERS = ("trade.pending", "trade.queued", "trade.seconding", "trade.approved", "trade.executing")
_TONES = {"alarm": "danger", "warning": "warning"}


@dataclass(frozen=True, slots=True)
class Step:
    at: datetime
    phase: int
    text: str
    detail: str = ""
    # An order's hash or a transaction's.
    evidence: str = ""
    cash: Decimal | None = None
    tone: str = ""


def _trade(view: ViewState) -> Trade:
    return permissions.get_trade(view.user, view.arguments["trade_id"])


def story(view: ViewState) -> Context:
    trade = _trade(view)
    sent = [step for order in orders.of(trade) for step in _order_steps(order)]
    split = attribution.by_trade([trade]).get(trade.pk)
    return {
        "trade": trade,
        "position": trade.position,
        "timeline": sorted(
            [*_events(trade), *sent, *_aftermath(trade)], key=lambda step: (step.at, step.phase)
        ),
        "steps": waterfall.draw(split) if split else None,
        "approvers": [
            str(each.user) for each in trade.approvals.filter(version=trade.version).select_related("user")
        ],
        "others": trade.position.trades.exclude(pk=trade.pk).order_by("pk") if trade.position else (),
    }


def _events(trade: Trade) -> Iterator[Step]:
    for event in trade.events.order_by("pk"):
        phase = EARLY if event.kind in _BEFORE_ORDERS else LATE
        text = event.message.removeprefix(f"{trade} ({trade.kind} {trade.title}): ")
        tone = "good" if event.kind == "trade.filled" else _TONES.get(event.level, "")
        yield Step(
            event.created_at, phase, text[:1].upper() + text[1:] if text != event.message else text, tone=tone
        )


def _order_steps(order: Order) -> Iterator[Step]:
    market, phase = order.market.market, LATE if order.repair else ORDERS
    terms = {
        "shares": shares(order.shares),
        "side": market.label(order.outcome.side),
        "limit": cents(order.limit),
    }
    text = (
        _("Order to buy %(shares)s %(side)s at up to %(limit)s.")
        if order.is_buy
        else _("Order to sell %(shares)s %(side)s at %(limit)s or more.")
    )
    tone = "" if order.fills.all() else "warning"
    yield Step(
        order.created_at,
        phase,
        f"{text % terms} {order.status_reason}",
        market.question,
        order.hash,
        tone=tone,
    )
    for fill in order.fills.all():
        price = cents(fill.amount / fill.shares) if fill.shares else cents(None)
        terms = {"shares": shares(fill.shares), "price": price, "fee": money(fill.fee)}
        text = _("Matched %(shares)s at %(price)s, with a fee of %(fee)s.") % terms
        yield Step(fill.matched_at, phase, text, market.question, cash=fill.cash)
        if fill.settled_at and fill.stands:
            yield Step(fill.settled_at, phase, _("The fill settled."), market.question, fill.transaction)
        elif fill.settled_at:
            yield Step(
                fill.settled_at, phase, _("The fill failed."), market.question, cash=-fill.cash, tone="danger"
            )


def _aftermath(trade: Trade) -> Iterator[Step]:
    """What the trade redeemed, or what later became of the position that it opened."""
    position = trade.position
    ours = Q(trade=trade) | Q(position=position) if position and trade.is_opening else Q(trade=trade)
    entries = LedgerEntry.objects.filter(ours, kind=LedgerEntry.Kind.REDEMPTION).select_related("position")
    for entry in entries.prefetch_related("postings", "position__holdings__market").order_by("pk"):
        postings = entry.postings.all()
        tokens = {each.asset: -each.amount for each in postings if each.account == Account.HELD}
        held = (
            [each for each in entry.position.holdings.all() if each.token in tokens] if entry.position else []
        )
        yield Step(
            entry.created_at,
            SETTLEMENT if position else ORDERS,
            _("Redeemed %(shares)s shares.") % {"shares": shares(total(tokens.values()))},
            " · ".join(each.market.question for each in held),
            entry.transaction,
            total(each.amount for each in postings if each.account == Account.FREE),
        )
    if position and position.closed_at:
        text = _("The position ended, with a result of %(amount)s.") % {"amount": money(position.realised)}
        yield Step(position.closed_at, SETTLEMENT, text, tone="danger" if position.realised < 0 else "good")


page = Page(
    "history/timeline.html",
    (Region("story", "history/story.html", story, ("trade", "position")),),
    section="history",
    agent_of=lambda view: _trade(view).agent_id,
)

urlpatterns = [path("history/<int:trade_id>/", page, name="timeline")]
