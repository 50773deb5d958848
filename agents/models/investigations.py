from typing import Self

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from agents.messages.investigations import Investigator
from agents.models.agents import Agent
from agents.models.candidates import Candidate
from agents.models.fields import FreeTextField, Leased, MessageField, MillionthsField
from agents.models.relations import StoredRelation
from agents.models.trades import Trade


class InvestigationStatus(models.TextChoices):
    QUEUED = "queued", _("Queued")
    RUNNING = "running", _("Running")
    WAITING = "waiting", _("Waits for a person")
    ANSWERED = "answered", _("Answered")
    OUT_OF_STEPS = "out_of_steps", _("Out of steps")
    OUT_OF_TOKENS = "out_of_tokens", _("Out of tokens")
    LOOPING = "looping", _("Stopped for looping")
    CANCELED = "canceled", _("Canceled")
    FAILED = "failed", _("Failed")
    # These four are the values of chat.Failure.
    TIMED_OUT = "timed_out", _("The model timed out")
    RATE_LIMITED = "rate_limited", _("Rate limited")
    REFUSED = "refused", _("The model refused")
    UNAVAILABLE = "unavailable", _("The model is unavailable")


class Investigation(Leased):
    """One run of the investigator. It looks at its agent's feed, and prices with its agent's limits."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="investigations")
    question = FreeTextField()
    asked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    candidate = models.ForeignKey(Candidate, models.SET_NULL, null=True, related_name="investigations")
    model = models.TextField()
    max_steps = models.PositiveIntegerField()
    token_budget = models.PositiveBigIntegerField()

    status = models.CharField(
        max_length=13, choices=InvestigationStatus, default=InvestigationStatus.QUEUED, db_index=True
    )
    # The model's answer, or why there is none.
    outcome = MessageField(blank=True)
    tokens = models.PositiveBigIntegerField(default=0)
    # The text hash of each market whose rules the model was shown.
    read = models.JSONField(default=dict)
    guard = models.JSONField(default=dict)
    embedding = models.CharField(max_length=60, blank=True)
    created_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return Investigator.NAME(id=self.pk)


class InvestigationStep(models.Model):
    """One reply of the model, and all that came of it."""

    class Stage(models.TextChoices):
        """The graph's node that has to see it next."""

        TOOL = "tool"
        CRITIQUE = "human_critique"
        REFLECTOR = "reflector"
        GUARD = "guard"
        DONE = "done"

    investigation = models.ForeignKey(Investigation, models.CASCADE, related_name="steps")
    number = models.PositiveIntegerField()
    stage = models.CharField(max_length=14, choices=Stage)
    reply = models.TextField(blank=True)
    tokens = models.PositiveBigIntegerField()
    thought = FreeTextField(blank=True)
    # Empty where the reply could not be read.
    tool = models.CharField(max_length=20, blank=True)
    arguments = models.JSONField(default=dict)
    result = models.TextField(blank=True)
    failed = models.BooleanField(default=False)
    correction = FreeTextField(blank=True)
    nudge = FreeTextField(blank=True)
    loop_score = models.FloatField(default=0)
    evidence = models.JSONField(default=list)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["investigation", "number"], name="one_step_per_number")
        ]

    def __str__(self) -> str:
        return f"Step {self.number} of {self.investigation}"


class Critiques(models.QuerySet["Critique"]):
    def waiting(self) -> Self:
        return self.filter(decision="").select_related("step__investigation__agent__feed", "relation")


class Critique(models.Model):
    """A step that waits for a person: a relation to trust, or else a trade to queue."""

    class Decision(models.TextChoices):
        ACCEPTED = "accepted", _("Accepted")
        EDITED = "edited", _("Edited")
        ADVISED = "advised", _("Answered with advice")
        REFUSED = "refused", _("Refused")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    step = models.OneToOneField(InvestigationStep, models.CASCADE, related_name="critique")
    relation = models.ForeignKey(StoredRelation, models.PROTECT, null=True, related_name="+")
    market_ids = models.JSONField()
    # For a trade: the most that it may cost, and what it was worth when the model asked.
    budget = MillionthsField(null=True)
    profit = MillionthsField(null=True)
    trade = models.ForeignKey(Trade, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField()

    decision = models.CharField(max_length=9, choices=Decision, blank=True, db_index=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    objects = Critiques.as_manager()

    def __str__(self) -> str:
        return f"The critique of {self.step}"
