from django.db import models

from agents.models.fields import Leased


class Duty(Leased):
    """Work for one process at a time, however many there are: watching the feeds, pruning, backing up."""

    name = models.CharField(max_length=40, primary_key=True)
    due_at = models.DateTimeField()
    done_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "duties"

    def __str__(self) -> str:
        return self.name


class Incident(models.Model):
    """A health problem that has raised its alarm. Whoever creates or deletes the row is the one to say so."""

    problem = models.CharField(max_length=200, primary_key=True)

    def __str__(self) -> str:
        return self.problem
