from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _
from simple_history.models import HistoricalRecords

from agents.messages.rules import RuleName, RuleProblem
from agents.models.agents import Agent
from agents.models.catalogue import StoredFeed, slug_in
from agents.models.fields import FreeTextField, MillionthsField
from agents.models.trades import Trade
from agents.relations.relation import Basis

# These describe the whole account, so only a rule of global scope may set them.
ACCOUNT_WIDE = ("max_exposure", "max_daily_loss", "cash_reserve", "trades_per_cycle", "two_person_amount")


def _amount(help_text: str, most: int = 10**9) -> dict[str, Any]:
    limits = [MinValueValidator(Decimal(0)), MaxValueValidator(Decimal(most))]
    return {"blank": True, "validators": limits, "help_text": help_text}


def _count(help_text: str, least: int = 0, most: int = 36_500) -> dict[str, Any]:
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return {"blank": True, "validators": limits, "help_text": help_text}


def validate_bases(text: str) -> None:
    if unknown := set(text.split()) - set(Basis):
        raise ValidationError(
            RuleProblem.UNKNOWN_BASIS(given=", ".join(sorted(unknown)), bases=", ".join(Basis))
        )


class Rule(models.Model):
    """Thresholds and limits for one scope. An empty field inherits from the next wider rule."""

    class Scope(models.TextChoices):
        GLOBAL = "global", _("Global")
        TAG = "tag", _("Tag")
        EVENT = "event", _("Event")
        MARKET = "market", _("Market")

    class Decision(models.TextChoices):
        # From the loosest to the strictest.
        ALWAYS = "always", _("Always")
        RULES = "rules", _("Rules")
        WATCH = "watch", _("Watch")
        NEVER = "never", _("Never")

    scope = models.CharField(max_length=6, choices=Scope, default=Scope.GLOBAL)
    target = models.CharField(
        max_length=300, blank=True, help_text="A tag, or the id or slug of an event or a market."
    )
    feed = models.ForeignKey(StoredFeed, models.PROTECT, null=True, blank=True, related_name="rules")
    agent = models.ForeignKey(
        Agent, models.CASCADE, null=True, blank=True, related_name="rules", help_text="Empty for all agents."
    )
    note = FreeTextField(blank=True)
    # Set on a rule that the desk added so that the agent does not undo a person's trade.
    caused_by = models.ForeignKey(Trade, models.PROTECT, null=True, editable=False, related_name="rules")

    decision = models.CharField("decision basis", max_length=6, choices=Decision, blank=True)

    min_profit = MillionthsField(null=True, **_amount("Worst-case profit after fees, in dollars."))
    min_return = MillionthsField(null=True, **_amount("Worst-case profit, in percent of the cost."))
    min_annualised_return = MillionthsField(null=True, **_amount("In percent a year."))
    cost_of_cash = MillionthsField(null=True, **_amount("What locked cash costs, in percent a year.", 1000))
    min_liquidity = MillionthsField(null=True, **_amount("Of every leg's market, in dollars."))
    min_volume = MillionthsField(null=True, **_amount("Of every leg's market, in dollars."))
    max_lock_up_days = models.PositiveIntegerField(null=True, **_count("Until the cash comes back.", 1))
    allowed_bases = models.CharField(
        max_length=60,
        blank=True,
        validators=[validate_bases],
        help_text="Any of venue, structure, model and person, with spaces between.",
    )

    max_trade = MillionthsField(null=True, **_amount("The cost of one trade, in dollars."))
    max_portfolio_share = MillionthsField(
        null=True, **_amount("One trade, in percent of the portfolio.", 100)
    )
    max_event_exposure = MillionthsField(null=True, **_amount("Invested and reserved in one event."))
    max_exposure = MillionthsField(null=True, **_amount("Invested and reserved in all."))
    max_daily_loss = MillionthsField(null=True, **_amount("A loss today (UTC) that stops new openings."))
    cash_reserve = MillionthsField(null=True, **_amount("Cash that always stays free."))
    trades_per_cycle = models.PositiveIntegerField(
        null=True, **_count("Openings that one cycle may put to a person.")
    )

    proposal_minutes = models.PositiveIntegerField(null=True, **_count("How long a proposal lives.", 1))
    position_days = models.PositiveIntegerField(null=True, **_count("How long before a position rolls.", 1))
    cool_down_minutes = models.PositiveIntegerField(null=True, **_count("After a rejection or a failure."))
    approval_amount = MillionthsField(null=True, **_amount("Above this, even AUTO waits for a person."))
    max_auto_return = MillionthsField(
        null=True, **_amount("A return above this, in percent, waits for a person even in AUTO.")
    )
    two_person_amount = MillionthsField(null=True, **_amount("Above this, two people must approve."))
    repair_allowance = MillionthsField(null=True, **_amount("The most that repairing a failed leg may lose."))
    profit_floor = MillionthsField(
        null=True, **_amount("Percent of the quoted profit that must remain.", 100)
    )
    trade_in_play = models.BooleanField(null=True, blank=True, help_text="Trade games that have started.")
    trade_near_end = models.BooleanField(
        null=True, blank=True, help_text="Trade markets that end within 15 minutes."
    )

    history = HistoricalRecords()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "scope",
                "target",
                Coalesce("feed", 0, output_field=models.BigIntegerField()),
                Coalesce("agent", 0, output_field=models.BigIntegerField()),
                condition=Q(caused_by=None),
                name="one_rule_per_scope",
            )
        ]

    def __str__(self) -> str:
        scope = (
            RuleName.GLOBAL()
            if self.scope == Rule.Scope.GLOBAL
            else RuleName.SCOPED(scope=self.scope, target=self.target)
        )
        return RuleName.OF_AGENT(rule=scope, agent=self.agent) if self.agent_id else scope

    def save_as(self, user: User | None) -> None:
        """Save, with `user` as the author in the rule's history."""
        self._history_user = user
        self.save()

    def delete_as(self, user: User) -> None:
        self._history_user = user
        self.delete()

    @property
    def is_root(self) -> bool:
        """Whether this is the global rule for all agents, which every other rule inherits from."""
        return self.scope == Rule.Scope.GLOBAL and self.agent_id is None

    def tidy_target(self) -> None:
        """A pasted address becomes its slug, and a tag's label becomes the tag."""
        is_tag = self.scope == Rule.Scope.TAG
        self.target = slugify(self.target, allow_unicode=True) if is_tag else slug_in(self.target)

    @property
    def address(self) -> tuple[str, str, int | None, int | None]:
        return self.scope, self.target, self.feed_id, self.agent_id

    def at_same_address(self) -> models.QuerySet["Rule"]:
        address = {"scope": self.scope, "target": self.target, "feed": self.feed_id, "agent": self.agent_id}
        return Rule.objects.filter(caused_by=None, **address)

    def clean(self) -> None:
        self.tidy_target()
        errors = self.scope_errors()
        if not errors and not self.caused_by_id and self.at_same_address().exclude(pk=self.pk).exists():
            errors["scope"] = RuleProblem.DUPLICATE()
        if errors:
            raise ValidationError(errors)

    def scope_errors(self) -> dict[str, str]:
        return self._global_errors() if self.scope == Rule.Scope.GLOBAL else self._scoped_errors()

    def _global_errors(self) -> dict[str, str]:
        errors: dict[str, str] = {}
        if self.target:
            errors["target"] = RuleProblem.GLOBAL_TARGET()
        if self.feed_id:
            errors["feed"] = RuleProblem.GLOBAL_FEED()
        return errors

    def _scoped_errors(self) -> dict[str, str]:
        errors: dict[str, str] = {
            name: RuleProblem.ACCOUNT_WIDE() for name in ACCOUNT_WIDE if getattr(self, name) is not None
        }
        if not self.target:
            errors["target"] = RuleProblem.NO_TARGET(scope=self.scope)
        if not self.feed_id:
            errors["feed"] = RuleProblem.NO_FEED(scope=self.scope)
        elif self.agent and self.agent.feed_id != self.feed_id:
            errors["feed"] = RuleProblem.OTHER_FEED(agent=self.agent, own=self.agent.feed, other=self.feed)
        return errors
