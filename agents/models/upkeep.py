from django.db import models

from agents.models.fields import Leased, MessageField


class ScheduledJob(Leased):
    """Work for one process at a time, however many there are: watching the feeds, pruning, backing up."""

    name = models.CharField(max_length=40, primary_key=True)
    due_at = models.DateTimeField()
    done_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "agents_duty"

    def __str__(self) -> str:
        return self.name


class Incident(models.Model):
    """A health problem that has raised its alarm. Whoever creates or deletes the row is the one to say so."""

    # The problem's key.
    problem = models.CharField(max_length=200, primary_key=True)

    def __str__(self) -> str:
        return self.problem


class Failure(models.Model):
    """Recurring work whose latest attempt failed. The row goes when one succeeds."""

    class Kind(models.TextChoices):
        PROCESS = "process"
        CATALOGUE = "catalogue"
        SCAN = "scan"
        CYCLE = "cycle"
        TRADE = "trade"
        CHAT = "chat"

    kind = models.CharField(max_length=10, choices=Kind)
    # The name of the process, or the id of the feed, agent or trade.
    subject = models.CharField(max_length=40)
    cause = MessageField()
    count = models.PositiveIntegerField(default=1)
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_failure_per_subject")]

    def __str__(self) -> str:
        return self.cause
