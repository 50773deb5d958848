from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q

from agents.models.agents import Agent
from agents.models.catalogue import StoredFeed
from agents.models.fields import MessageField

# A job whose process has not been heard from for this long has died.
SILENCE = timedelta(minutes=1)


class JobStatus(models.TextChoices):
    RUNNING = "running"
    DONE = "done"
    STOPPED = "stopped"
    FAILED = "failed"


class Job(models.Model):
    """Long work that a page started, and that a process of its own does. One of each kind runs at a time."""

    status = models.CharField(max_length=7, choices=JobStatus, default=JobStatus.RUNNING)
    percent = models.PositiveSmallIntegerField(default=0)
    # Why it failed, or while it runs, what it is struggling with.
    problem = MessageField(blank=True)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(
                fields=["status"], condition=Q(status="running"), name="one_running_%(class)s"
            )
        ]

    @property
    def is_running(self) -> bool:
        return self.status == JobStatus.RUNNING

    def has_died(self, now: datetime) -> bool:
        return self.is_running and now - self.seen_at > SILENCE


class RecordingJob(Job):
    """The making of a tape. The tape itself is a folder: see `agents.backtest.tapes`."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="recording_jobs")
    name = models.CharField(max_length=40)
    length = models.DurationField()

    def __str__(self) -> str:
        return self.name


class Backtests(models.QuerySet["Backtest"]):
    def brief(self) -> Self:
        return self.defer("trials", "results")


class Backtest(Job):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="backtests")
    # The name of the tape, and of what is compared on it.
    recording = models.CharField(max_length=255)
    subject = MessageField()
    # JSON lists, as `agents.backtest.results` writes them.
    trials = models.TextField()
    results = models.TextField(blank=True)

    objects = Backtests.as_manager()

    def __str__(self) -> str:
        return self.subject
