from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents.markets.market import Outcome, Side
from agents.messages.trades import Name
from agents.models.agents import Agent
from agents.models.catalogue import StoredMarket
from agents.models.fields import MessageField, MillionthsField
from agents.models.positions import SIDES
from agents.models.trades import Trade
from agents.money import MILLIONTH


class OrderQuerySet(models.QuerySet["Order"]):
    def unsettled(self) -> "OrderQuerySet":
        return self.filter(UNSETTLED).select_related("market").distinct()

    def in_doubt(self) -> "OrderQuerySet":
        """Orders to ask the venue about: unsettled, void or with a failed fill, as none of those is final."""
        given_up = Q(status=Order.Status.VOID) | Q(fills__status=Fill.Status.FAILED)
        return self.filter(UNSETTLED | given_up).select_related("market").distinct()

    def watched(self) -> "OrderQuerySet":
        """Orders that hold up no trade, but whose fills may still change: void, failed or estimated."""
        fills = Q(fills__status=Fill.Status.FAILED) | Q(fills__estimated=True)
        return self.filter(fills | Q(status=Order.Status.VOID)).distinct()


class Order(models.Model):
    """One leg as it was signed. The row is committed before the order is sent."""

    class Status(models.TextChoices):
        # Committed, and its fate is not yet known: it may or may not have reached the venue.
        UNKNOWN = "unknown", _("Unknown")
        # The venue has it and may still match it.
        WORKING = "working", pgettext_lazy("order", "Working")
        # Matching is over, with or without fills.
        DONE = "done", _("Done")
        REJECTED = "rejected", pgettext_lazy("order", "Rejected")
        # A person has declared that it will never fill.
        VOID = "void", _("Void")

    trade = models.ForeignKey(Trade, models.PROTECT, related_name="orders")
    # 0 for the planned legs, and then the number of the repair.
    repair = models.PositiveSmallIntegerField(default=0)
    market = models.ForeignKey(StoredMarket, models.PROTECT, related_name="orders")
    side = models.CharField(max_length=3, choices=SIDES)
    token = models.CharField(max_length=100)
    is_buy = models.BooleanField()
    shares = MillionthsField()
    limit = MillionthsField()
    # The dollars that a buy is signed for, or that a sale is expected to bring.
    amount = MillionthsField()
    hash = models.CharField(max_length=80, unique=True)
    # Anyone who holds a signed order can post it, so this is never shown, and is kept only while in flight.
    signed = models.TextField(editable=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.UNKNOWN)
    status_reason = MessageField(blank=True)
    created_at = models.DateTimeField()
    # Written with the reply, so it is None if the sender died first.
    sent_at = models.DateTimeField(null=True)

    objects = OrderQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["trade", "repair", "token"], name="a_leg_is_signed_once")
        ]

    def __str__(self) -> str:
        return Name.ORDER(hash=self.hash[:12])

    @property
    def label(self) -> str:
        """Its side, as its market names it."""
        return self.market.market.label(Side(self.side))

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.market.venue_id, Side(self.side))

    @property
    def filled(self) -> Decimal:
        return sum((fill.shares for fill in self.fills.all() if fill.stands), Decimal(0))


class FillQuerySet(models.QuerySet["Fill"]):
    def bought_by(self, agent: Agent) -> "FillQuerySet":
        return self.filter(order__trade__agent=agent, order__is_buy=True)

    def confirmed_late(self, trade: Trade) -> "FillQuerySet":
        return self.filter(order__trade=trade, late=True, status=Fill.Status.CONFIRMED)


class Fill(models.Model):
    class Status(models.TextChoices):
        MATCHED = "matched", _("Matched")
        CONFIRMED = "confirmed", _("Confirmed")
        # Not final: the venue may confirm it later.
        FAILED = "failed", _("Failed")

    order = models.ForeignKey(Order, models.PROTECT, related_name="fills")
    venue_id = models.CharField(max_length=120)
    shares = MillionthsField()
    # Paid or received for the shares, before the fee.
    amount = MillionthsField()
    fee = MillionthsField()
    status = models.CharField(max_length=10, choices=Status)
    transaction = models.CharField(max_length=80, blank=True)
    # It is confirmed, but the receipt that has its exact amounts has not been read.
    estimated = models.BooleanField(default=False)
    # It was booked after the desk had gone on without it.
    late = models.BooleanField(default=False)
    matched_at = models.DateTimeField()
    settled_at = models.DateTimeField(null=True)

    objects = FillQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["order", "venue_id"], name="a_fill_is_stored_once")]

    def __str__(self) -> str:
        return f"Fill {self.venue_id}"

    @property
    def stands(self) -> bool:
        return self.status != Fill.Status.FAILED

    @property
    def cash(self) -> Decimal:
        """Its effect on the account's cash, fee included."""
        return (-self.amount if self.order.is_buy else self.amount) - self.fee

    @property
    def booked_cash(self) -> Decimal:
        return self.cash if self.stands else Decimal(0)

    @property
    def price(self) -> Decimal | None:
        return (self.amount / self.shares).quantize(MILLIONTH) if self.shares else None


IN_FLIGHT = (Order.Status.UNKNOWN, Order.Status.WORKING)
# Orders that may still match, or whose matches may still fail.
UNSETTLED = Q(status__in=IN_FLIGHT) | Q(fills__status=Fill.Status.MATCHED)
