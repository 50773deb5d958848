"""The form with which an admin states a relation. It saves nothing, and leads to the page that trusts it."""

import re
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect
from django.urls import reverse

from agents.errors import DutchbookError
from agents.marketdata import confirmation, contradictions
from agents.markets.market import Outcome, Side
from agents.models import StoredFeed, StoredMarket, StoredRelation
from agents.relations.files import parse_outcome
from agents.relations.relation import Kind, Relation
from agents.text import one_line

PICKED = ("first", "second")
KINDS = {
    Kind.IMPLIES.value: "If the first happens, the second must",
    Kind.EQUIVALENT.value: "The two always go together",
    Kind.AT_MOST_ONE.value: "At most one of them happens",
    Kind.AT_LEAST_ONE.value: "At least one of them happens",
    Kind.EXACTLY_ONE.value: "Exactly one of them happens",
}


def _market_field() -> forms.Field:
    search = AutocompleteSelect(StoredRelation._meta.get_field("markets"), admin.site, {"data-width": "75%"})
    return forms.ModelChoiceField(StoredMarket.objects.all(), required=False, widget=search)


def _side_field() -> forms.Field:
    sides = {Side.YES.value: "Yes, or its first outcome", Side.NO.value: "No, or its second outcome"}
    return forms.ChoiceField(choices=sides, required=False, label="resolves")


def preview_address(**query: object) -> str:
    return f"{reverse('preview-relation')}?{urlencode(query, doseq=True)}"


class RelationForm(forms.Form):
    feed = forms.ModelChoiceField(StoredFeed.objects.all(), empty_label=None)
    first_market = _market_field()
    first_side = _side_field()
    second_market = _market_field()
    second_side = _side_field()
    outcomes = forms.CharField(
        required=False,
        label="More outcomes",
        widget=forms.Textarea({"rows": 3, "cols": 80}),
        help_text="For a set of more than two, such as 511525:yes 511526:no. What follows a # is a note.",
    )
    kind = forms.ChoiceField(choices=KINDS)
    reason = forms.CharField(
        max_length=confirmation.LONGEST_REASON,
        widget=forms.Textarea({"rows": 2, "cols": 80}),
        help_text="One sentence that others can check.",
    )

    def __init__(self, data: Any, editing: StoredRelation | None = None) -> None:
        super().__init__(data, initial=_values_of(editing) if editing else None)
        self.editing = editing
        self.fields["feed"].disabled = editing is not None

    def clean(self) -> None:
        if not self.errors:
            replacing = self.editing.relation if self.editing else None
            try:
                contradictions.check(self.cleaned_data["feed"], self._relation(), replacing=replacing)
            except DutchbookError as error:
                raise forms.ValidationError(str(error)) from None

    def preview_address(self) -> str:
        relation = self._relation()
        start = {"relation": self.editing.pk} if self.editing else {"feed": self.cleaned_data["feed"].pk}
        outcomes = [str(outcome) for outcome in relation.outcomes]
        return preview_address(**start, reading=relation.kind, outcome=outcomes, reason=relation.reason)

    def _relation(self) -> Relation:
        values, outcomes = self.cleaned_data, []
        for name in PICKED:
            if market := values[f"{name}_market"]:
                if market.feed_id != values["feed"].pk:
                    raise forms.ValidationError(f"“{market.question}” is on the feed {market.feed}.")
                outcomes.append(Outcome(market.venue_id, Side(values[f"{name}_side"] or Side.YES)))
        outcomes += map(parse_outcome, re.sub("#.*|,", " ", values["outcomes"]).split())
        return Relation(Kind(values["kind"]), tuple(outcomes), reason=values["reason"])


def _values_of(row: StoredRelation) -> dict[str, object]:
    markets, outcomes = {each.venue_id: each for each in row.markets.all()}, row.relation.outcomes
    more = (f"{each} # {one_line(markets[each.market].question)}" for each in outcomes[len(PICKED) :])
    values = {"feed": row.feed_id, "kind": row.kind, "reason": row.reason, "outcomes": "\n".join(more)}
    for name, outcome in zip(PICKED, outcomes, strict=False):
        values |= {f"{name}_market": markets[outcome.market].pk, f"{name}_side": outcome.side.value}
    return values
