from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html_join

from agents.admin.base import ReadOnlyAdmin, actor_of, apply_to_each
from agents.desk.watching import relations, trust
from agents.errors import DutchbookError
from agents.models import StoredFeed, StoredRelation, SuspendedReader
from agents.models.relations import TRUSTED
from agents.relations.files import parse_outcome
from agents.relations.relation import Kind, Relation


class RelationForm(forms.Form):
    feed = forms.ModelChoiceField(StoredFeed.objects.all(), empty_label=None)
    kind = forms.ChoiceField(choices=[(kind.value, kind.replace("_", " ")) for kind in Kind])
    outcomes = forms.CharField(
        widget=forms.Textarea({"rows": 3}),
        help_text="Such as 511525:yes 511526:no. For implies, the first implies the second.",
    )
    reason = forms.CharField(
        widget=forms.Textarea({"rows": 2}), help_text="One sentence that others can check."
    )

    def relation(self) -> Relation:
        outcomes = tuple(map(parse_outcome, self.cleaned_data["outcomes"].replace(",", " ").split()))
        return Relation(Kind(self.cleaned_data["kind"]), outcomes, reason=self.cleaned_data["reason"])


class TrustFilter(admin.SimpleListFilter):
    title = parameter_name = "trust"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("trusted", "Trusted"), ("untrusted", "Not trusted")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[StoredRelation]) -> QuerySet[StoredRelation]:
        return (
            queryset.filter(TRUSTED if self.value() == "trusted" else ~TRUSTED) if self.value() else queryset
        )


@admin.register(StoredRelation)
class RelationAdmin(ReadOnlyAdmin):
    list_display = ["reason", "kind", "basis", "reader", "is_trusted", "suspension", "feed"]
    list_filter = [TrustFilter, "feed", "basis", "kind", "reader", "current"]
    search_fields = ["reason", "=markets__venue_id"]
    fields = [
        *(
            "reason",
            "kind",
            "ties",
            "cancellation_differs",
            "basis",
            "reader",
            "feed",
            "current",
            "is_trusted",
        ),
        *("suspension", "confirmed_by", "confirmed_at", "distrusted_by", "distrusted_at"),
    ]
    actions = ["confirm", "distrust"]

    @admin.display(boolean=True, description="Trusted")
    def is_trusted(self, row: StoredRelation) -> bool:
        return row.trusted

    @admin.display(boolean=True)
    def cancellation_differs(self, row: StoredRelation) -> bool:
        return row.relation.cancellation_differs

    @admin.display(description="Outcomes")
    def ties(self, row: StoredRelation) -> str:
        questions = dict(row.markets.values_list("venue_id", "question"))
        return format_html_join("", "<p>{} {}</p>", ((o, questions[o.market]) for o in row.relation.outcomes))

    @admin.action(description="Confirm the selected relations")
    def confirm(self, request: HttpRequest, rows: QuerySet[StoredRelation]) -> None:
        apply_to_each(request, rows, trust.confirm, "Confirmed")

    @admin.action(description="Distrust the selected relations")
    def distrust(self, request: HttpRequest, rows: QuerySet[StoredRelation]) -> None:
        apply_to_each(request, rows, trust.distrust, "Distrusted")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return actor_of(request).is_superuser

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form = RelationForm(request.POST or None)
        if form.is_valid():
            try:
                relations.add(actor_of(request), form.cleaned_data["feed"], form.relation())
            except DutchbookError as error:
                form.add_error(None, str(error))
            else:
                messages.success(request, "The relation was added, and is trusted on your word.")
                return redirect("admin:agents_storedrelation_changelist")
        context = {"title": "Add a relation", "form": form, "submit": "Add and trust"}
        return render(request, "admin/agents/form.html", self.admin_site.each_context(request) | context)


@admin.register(SuspendedReader)
class SuspendedReaderAdmin(ReadOnlyAdmin):
    list_display = ["reader", "feed", "evidence", "created_at"]
    actions = ["reinstate"]

    @admin.action(description="Reinstate the selected readers")
    def reinstate(self, request: HttpRequest, readers: QuerySet[SuspendedReader]) -> None:
        apply_to_each(request, readers, trust.reinstate, "Reinstated")
