"""The forms that hire and adjust an agent. They only parse: the services validate."""

from datetime import timedelta
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from agents.models import Agent, StoredFeed
from agents.strategy import hiring

MODES = [
    (Agent.Mode.OVERSIGHT.value, _("Oversight: a person approves")),
    (Agent.Mode.AUTO.value, _("Auto: it trades within its rules")),
    (Agent.Mode.MANUAL.value, _("Manual: it proposes nothing")),
]


class SecondsField(forms.FloatField):
    def __init__(self, **options: Any) -> None:
        least, most = hiring.SHORTEST_INTERVAL.total_seconds(), hiring.LONGEST_INTERVAL.total_seconds()
        super().__init__(label=_("Seconds between cycles"), min_value=least, max_value=most, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value.total_seconds():.10g}" if isinstance(value, timedelta) else value

    def clean(self, value: Any) -> timedelta | None:
        seconds = super().clean(value)
        return None if seconds is None else timedelta(seconds=seconds)


class HireForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=60)
    feed = forms.ChoiceField(label=_("Feed"), help_text=_("An agent's feed and funds never change."))
    funds = forms.ChoiceField(
        label=_("Funds"),
        choices=[(Agent.Funds.PAPER.value, _("Paper")), (Agent.Funds.LIVE.value, _("Live: real money"))],
    )
    capital = forms.DecimalField(
        label=_("Bankroll, in dollars"),
        initial=hiring.PAPER_BANKROLL,
        decimal_places=2,
        max_digits=12,
        help_text=_("With live funds, the part of the wallet that it may use."),
    )
    mode = forms.ChoiceField(label=_("Mode"), choices=MODES)
    interval = SecondsField(required=False, help_text=_("Leave it empty for the feed's usual interval."))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        feeds: dict[str, Any] = {
            "demo": _("Demo: simulated prices"),
            "polymarket": _("Polymarket: live prices"),
        }
        for recording in StoredFeed.objects.filter(kind=StoredFeed.Kind.RECORDING):
            feeds[recording.key] = _("%s: recorded prices") % recording
        field = self.fields["feed"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(feeds.items())


class AdjustForm(forms.Form):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    mode = forms.ChoiceField(label=_("Mode"), choices=MODES)
    interval = SecondsField()
    max_iterations = forms.IntegerField(
        label=_("Stop after this many cycles"),
        min_value=0,
        max_value=2**31 - 1,
        help_text=_("0 means never."),
    )
    continuous = forms.BooleanField(label=_("Run cycles on a schedule"), required=False)
    sync_positions = forms.BooleanField(label=_("Sync positions every fifth cycle"), required=False)
    auto_redeem = forms.BooleanField(label=_("Redeem resolved markets by itself"), required=False)
    converts = forms.BooleanField(label=_("Convert neg-risk baskets"), required=False)
