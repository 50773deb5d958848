"""Recording a feed, running a backtest on the tape, and reading its result."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from django import forms
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents.access import permissions
from agents.backtest import jobs, report, tapes, variants
from agents.backtest.results import HOLDOUT, Trial, decode_results, decode_trials
from agents.errors import Refused
from agents.messages.backtests import Subject, Variant
from agents.models import JobStatus, StoredFeed
from agents.risk import rule_formats
from agents.risk.rulebook import FIELDS
from dashboard.actions import action, go_to
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

PER_PAGE = 50


class RecordingForm(forms.Form):
    minutes = forms.IntegerField(label=_("Minutes"), initial=15, min_value=1, max_value=24 * 60)


class BacktestForm(forms.Form):
    compare = forms.ChoiceField(
        label=_("Compare"),
        choices=[
            ("delays", _("Approval delays")),
            ("sweep", _("Values of one rule")),
            ("file", _("A rules file against the current rules")),
        ],
    )
    field = forms.ChoiceField(
        label=_("Rule"), choices=[(name, name) for name in FIELDS], initial="min_profit", required=False
    )
    values = forms.CharField(label=_("Values"), max_length=200, initial="0.1, 3, 4", required=False)
    file = forms.FileField(
        label=_("Rules file"), required=False, help_text=_("It is tried as if imported. No rule is changed.")
    )
    delay = forms.IntegerField(
        label=_("Approval delay, in seconds"), initial=5, min_value=0, max_value=86_400, required=False
    )
    holdout = forms.DecimalField(
        label=_("Held out, in percent"),
        initial=HOLDOUT,
        min_value=0,
        max_value=90,
        decimal_places=0,
        help_text=_("The last part of the recording, whose profit is shown apart."),
    )
    desk_relations = forms.BooleanField(
        label=_("Use the desk's relations"),
        initial=True,
        required=False,
        help_text=_("Those that people added, and none that is distrusted or suspended."),
    )


def listing(view: ViewState) -> Context:
    rows = view.agent.backtests.brief().select_related("started_by").order_by("-pk")
    return {"backtests": [jobs.as_it_stands(row) for row in rows]}


def recordings(view: ViewState) -> Context:
    feed = view.agent.feed
    job = feed.recording_jobs.order_by("pk").last()
    job = job and jobs.as_it_stands(job)
    listed = [tape for tape in tapes.of(feed) if not (job and job.is_running and tape.name == job.name)]
    return {"job": job, "tapes": listed, "is_demo": feed.kind == StoredFeed.Kind.DEMO}


def progress(view: ViewState) -> Context:
    return {"backtest": jobs.as_it_stands(jobs.get(view.user, view.arguments["backtest_id"]))}


def outcome(view: ViewState) -> Context:
    backtest = jobs.get(view.user, view.arguments["backtest_id"])
    if backtest.status != JobStatus.DONE:
        return {}
    trial, results = decode_trials(backtest.trials)[0], decode_results(backtest.results)
    context = report.context(trial, backtest.agent.feed.key, results)
    replay = Paginator(context["rows"], 1).get_page(view.query.get("replay"))[0]
    shows_missed = view.query.get("show") == "missed"
    listed = replay.result.missed if shows_missed else replay.result.trades
    page = Paginator(listed, PER_PAGE).get_page(view.query.get("page"))
    return context | {"replay": replay, "shows_missed": shows_missed, "page": page}


@action
def record(request: HttpRequest, user: User, agent_id: int) -> str:
    feed = permissions.get_agent(user, agent_id).feed
    jobs.record(user, feed, timedelta(minutes=_cleaned(RecordingForm(request.POST))["minutes"]))
    return gettext("The recording has started.")


@action
def stop_recording(request: HttpRequest, user: User, agent_id: int) -> str:
    jobs.stop_recording(user, permissions.get_agent(user, agent_id).feed)
    return gettext("Stopped. What was recorded is kept.")


@action
def delete_recording(request: HttpRequest, user: User, agent_id: int) -> str:
    jobs.delete_tape(user, permissions.get_agent(user, agent_id).feed, request.POST.get("recording", ""))
    return gettext("The recording is deleted.")


@action
def start(request: HttpRequest, user: User, agent_id: int) -> HttpResponse:
    agent, asked = permissions.get_agent(user, agent_id), _cleaned(BacktestForm(request.POST, request.FILES))
    if not (name := request.POST.get("recording")):
        raise Refused(gettext("Make a recording first"))
    base = jobs.base_trial(user, agent, name, desk_relations=asked["desk_relations"])
    backtest = jobs.start(user, agent, *_compared(replace(base, holdout=asked["holdout"]), asked))
    return go_to(request, reverse("backtest", args=[backtest.pk]), gettext("The backtest has started."))


@action
def stop(request: HttpRequest, user: User, backtest_id: int) -> str:
    jobs.stop(user, jobs.get(user, backtest_id))
    return gettext("The backtest is stopped.")


def _compared(base: Trial, asked: Context) -> tuple[str, list[Trial]]:
    """What the form asks to compare, in words and as trials."""
    if asked["compare"] == "delays":
        return Subject.DELAYS(), variants.at_delays([base])
    at_delay = partial(
        variants.at_delays, delays=[] if asked["delay"] is None else [timedelta(0, asked["delay"])]
    )
    if asked["compare"] == "sweep":
        trials = at_delay(variants.sweep(base, asked["field"], asked["values"]))
        return Subject.SWEEP(field=asked["field"], seconds=int(trials[0].delay.total_seconds())), trials
    if not (file := asked["file"]):
        raise Refused(gettext("Choose a rules file."))
    data = file.read(rule_formats.MOST_BYTES + 1)
    rule_formats.read(data)
    changed = replace(base, rules=(*base.rules, data), label=file.name)
    trials = at_delay([replace(base, label=Variant.CURRENT()), changed])
    return Subject.FILE(name=file.name, seconds=int(trials[0].delay.total_seconds())), trials


def _cleaned(form: forms.Form) -> Context:
    if not form.is_valid():
        raise Refused(" ".join(f"{form[name].label}: {errors[0]!s}" for name, errors in form.errors.items()))
    return form.cleaned_data


all_backtests = Page(
    "backtest/list_page.html",
    (
        Region("backtests", "backtest/list.html", listing, ("backtest",)),
        Region("recordings", "backtest/recordings.html", recordings, ("backtest",)),
        Region("choice", "backtest/choice.html", recordings, ("backtest.listed",)),
    ),
    context=lambda view: {
        "form": BacktestForm(),
        "recording_form": RecordingForm(),
        "feed_kind": view.agent.feed.kind,
    },
)
one_backtest = Page(
    "backtest/page.html",
    (
        Region("progress", "backtest/progress.html", progress, ("backtest",)),
        Region("outcome", "backtest/outcome.html", outcome, ("backtest.listed",)),
    ),
    section="backtests",
    agent_of=lambda view: jobs.get(view.user, view.arguments["backtest_id"]).agent_id,
)

urlpatterns = [
    path("backtests/", all_backtests, name="backtests"),
    path("backtests/<int:backtest_id>/", one_backtest, name="backtest"),
    path("backtests/<int:backtest_id>/stop/", stop, name="stop-backtest"),
    path("agents/<int:agent_id>/backtest/", start, name="start-backtest"),
    path("agents/<int:agent_id>/record/", record, name="record"),
    path("agents/<int:agent_id>/record/stop/", stop_recording, name="stop-recording"),
    path("agents/<int:agent_id>/record/delete/", delete_recording, name="delete-recording"),
]
