from datetime import datetime
from decimal import Decimal

from django.conf import settings
from django.db import models
from django.db.models import Case, Q, When
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.batching import Batching
from agents.arbitrage.edge import Edge
from agents.messages.trades import Name
from agents.models.agents import Agent
from agents.models.catalogue import StoredMarket
from agents.models.fields import (
    Leased,
    MessageField,
    MessageJSONField,
    MillionthsField,
    OneLineField,
    from_json,
)
from agents.models.opportunities import Opportunity
from agents.models.positions import Position
from agents.money import total


class TradeStatus(models.TextChoices):
    PENDING = "pending", _("Pending")
    APPROVED = "approved", _("Approved")
    EXECUTING = "executing", _("Executing")
    NEEDS_ATTENTION = "needs_attention", _("Needs attention")
    FILLED = "filled", _("Filled")
    FAILED = "failed", _("Failed")
    REJECTED = "rejected", _("Rejected")
    EXPIRED = "expired", _("Expired")
    CANCELED = "canceled", _("Canceled")


_S = TradeStatus
# Every move that a trade can make. A status without a row is final.
MOVES: dict[str, set[str]] = {
    _S.PENDING: {_S.APPROVED, _S.REJECTED, _S.EXPIRED, _S.CANCELED},
    _S.APPROVED: {_S.EXECUTING, _S.FAILED, _S.EXPIRED, _S.CANCELED},
    _S.EXECUTING: {_S.FILLED, _S.FAILED, _S.NEEDS_ATTENTION},
    _S.NEEDS_ATTENTION: {_S.EXECUTING},
}
UNFINISHED = tuple(MOVES)
WAITING = (_S.PENDING, _S.APPROVED)
UNDER_WAY = (_S.EXECUTING, _S.NEEDS_ATTENTION)


def due_by(now: datetime) -> Q:
    """Match the trades that a worker should run: their time has come, or their worker has died."""
    return Q(due_at__lte=now) | Q(status__in=UNFINISHED, lease_until__lte=now)


class TradeQuerySet(models.QuerySet["Trade"]):
    def pending(self) -> "TradeQuerySet":
        return self.filter(status=_S.PENDING)

    def waiting(self) -> "TradeQuerySet":
        """Pending or approved, and so not started."""
        return self.filter(status__in=WAITING)

    def unfinished(self) -> "TradeQuerySet":
        return self.filter(status__in=UNFINISHED)

    def due(self, now: datetime) -> "TradeQuerySet":
        return self.filter(due_by(now))

    def before_resolution(self) -> "TradeQuerySet":
        """All but redemptions of resolved markets. A merge or a conversion is included."""
        return self.exclude(kind=Trade.Kind.REDEEM, position=None)

    def in_running_order(self) -> "TradeQuerySet":
        """Those that bring in cash first, then by priority."""
        return self.order_by(Case(When(kind=Trade.Kind.OPEN, then=1), default=0), "-priority", "pk")


class Trade(Leased):
    """A row in the queue."""

    class Kind(models.TextChoices):
        OPEN = "open", pgettext_lazy("trade", "Open")
        CLOSE = "close", pgettext_lazy("trade", "Close")
        ROLL = "roll", _("Roll")
        REDEEM = "redeem", _("Redeem")

    class Purpose(models.TextChoices):
        """What a trade is for. A cool-down after one kind of work must not hold up another."""

        BUY = "buy"
        SELL = "sell"
        REDEEM = "redeem"
        CONVERT = "convert"

    class Cause(models.TextChoices):
        """Why an agent queued a close or a roll. The trade is withdrawn once that no longer holds."""

        NEVER = "never"
        GAIN = "gain"
        LIFETIME = "lifetime"

    class Source(models.TextChoices):
        AGENT = "agent", _("Agent")
        PERSON = "person", _("Person")

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="trades")
    kind = models.CharField(max_length=6, choices=Kind)
    status = models.CharField(max_length=15, choices=TradeStatus, default=TradeStatus.PENDING)
    # Why it has that status: why it waits for a person, why it failed, why it was rejected.
    status_reason = MessageField(blank=True)
    title = OneLineField()
    source = models.CharField(max_length=12, choices=Source)
    queued_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reason = MessageField()
    cause = models.CharField(max_length=8, choices=Cause, blank=True)
    # The net edge of an opening, in cents.
    priority = models.IntegerField(default=0)
    markets = models.ManyToManyField(StoredMarket, related_name="trades")
    opportunity = models.ForeignKey(Opportunity, models.SET_NULL, null=True, related_name="trades")
    position = models.ForeignKey(Position, models.PROTECT, null=True, related_name="trades")

    # The terms that an approval binds. `version` goes up whenever they change.
    version = models.PositiveIntegerField(default=1)
    quote = models.JSONField(null=True)
    sale = models.JSONField(default=list)
    quoted_at = models.DateTimeField()
    # The part of its position that a close sells.
    part = MillionthsField(default=Decimal(1))
    # The worst-case profit of an opening, or how much more a close brings than holding.
    expected_profit = MillionthsField(default=Decimal(0))
    # What unwinding would lose, at the quote's prices, if the worst leg to lose found nothing.
    leg_risk = MillionthsField(null=True)
    # The rest of an opening's net edge, and its returns as fractions: a year, and at the best offers.
    cost_of_cash = MillionthsField(null=True)
    failure_chance = MillionthsField(null=True)
    annualised_return = MillionthsField(default=Decimal(0))
    top_return = MillionthsField(default=Decimal(0))
    max_cost = MillionthsField(default=Decimal(0))
    min_profit = MillionthsField(default=Decimal(0))
    min_proceeds = MillionthsField(default=Decimal(0))
    repair_allowance = MillionthsField(default=Decimal(0))
    approvals_needed = models.PositiveSmallIntegerField(default=1)
    rule_values = models.JSONField(default=dict)
    checks = MessageJSONField(default=list)

    # The legs as priced just before sending, in the order that they go.
    plan = models.JSONField(default=list)
    batching = models.CharField(max_length=14, default=Batching.ONE_BY_ONE.value)
    # Cash set aside for it. Only the ledger writes this.
    reserved = MillionthsField(default=Decimal(0))
    repairs = models.PositiveSmallIntegerField(default=0)
    # The name of each repair that was tried, in turn, and when the last began.
    repairs_tried = models.JSONField(default=list)
    repaired_at = models.DateTimeField(null=True)
    # While it needs attention: what is held, the worst loss and the price of each choice.
    situation = models.JSONField(default=dict)
    # The choice that a person has made of those, until it is carried out.
    instruction = models.JSONField(default=dict)
    # It was unfinished in a backup that has been restored, so it may have gone on unseen. It sends nothing.
    restored = models.BooleanField(default=False)
    # What it added to the account's profit, and the part of that which came from later results, prices or
    # changes of trust. Only `valuation.restate` writes these two.
    actual_profit = MillionthsField(null=True)
    revaluation = MillionthsField(default=Decimal(0))

    # When the desk saw the prices that prompted an agent's opening.
    seen_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(db_index=True)
    expires_at = models.DateTimeField(null=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    # When the sweep should next hand it to a worker.
    due_at = models.DateTimeField(null=True, db_index=True)

    objects = TradeQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["agent", "status"]), models.Index(fields=["status"])]
        constraints = [
            models.UniqueConstraint(
                fields=["position"],
                condition=Q(status__in=[str(status) for status in UNFINISHED]),
                name="one_unfinished_trade_per_position",
            )
        ]

    def __str__(self) -> str:
        return Name.TRADE(id=self.id)

    @property
    def is_opening(self) -> bool:
        return self.kind == Trade.Kind.OPEN

    @property
    def purpose(self) -> Purpose:
        if self.kind == Trade.Kind.REDEEM:
            return Trade.Purpose.CONVERT if self.position_id else Trade.Purpose.REDEEM
        return Trade.Purpose.BUY if self.is_opening else Trade.Purpose.SELL

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def basket(self) -> Basket:
        """The quoted basket of an opening."""
        return from_json(self.quote, Basket)

    @property
    def edge(self) -> Edge | None:
        if self.cost_of_cash is None or self.leg_risk is None or self.failure_chance is None:
            return None
        return Edge(self.expected_profit, self.cost_of_cash, self.leg_risk, self.failure_chance)

    @property
    def amount(self) -> Decimal:
        """The most that an opening costs, or what a sale was quoted to bring."""
        return self.max_cost if self.is_opening else total(leg.cost - leg.fee for leg in self.sale_legs)

    @property
    def sale_legs(self) -> tuple[Leg, ...]:
        """The quoted sales of a close or a roll. A leg's `cost` is its proceeds before the fee."""
        return from_json(self.sale, tuple[Leg, ...])

    @property
    def planned_legs(self) -> tuple[Leg, ...]:
        return from_json(self.plan, tuple[Leg, ...])

    @property
    def batches(self) -> list[tuple[Leg, ...]]:
        """Its legs in the batches that they go in: as planned or, until it starts, as quoted."""
        legs = self.planned_legs or (self.basket.legs if self.is_opening else self.sale_legs)
        return Batching(self.batching).batches(legs)


class Approval(models.Model):
    """One person's approval of one version of a trade's terms."""

    trade = models.ForeignKey(Trade, models.PROTECT, related_name="approvals")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    version = models.PositiveIntegerField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trade", "user", "version"], name="one_yes_each")]

    def __str__(self) -> str:
        return f"{self.user} approved {self.trade}"
