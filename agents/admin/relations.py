from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join

from agents.admin.base import ReadOnlyAdmin, actor_of, apply_to_each
from agents.admin.relation_form import RelationForm, preview_address
from agents.marketdata import trust, wording
from agents.models import RelationTemplate, StoredRelation, SuspendedReader
from agents.models.relations import TRUSTED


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
    list_display = ["meaning", "basis", "reader", "is_trusted", "is_verified", "suspension", "feed"]
    list_filter = [TrustFilter, "feed", "basis", "kind", "reader", "current"]
    search_fields = ["reason", "markets__question", "=markets__venue_id"]
    fields = [
        *(
            "meaning",
            "reason",
            "named_outcomes",
            "cancellation_differs",
            "basis",
            "reader",
            "feed",
            "current",
        ),
        *(
            "is_trusted",
            "is_verified",
            "suspension",
            "confirmed_by",
            "confirmed_at",
            "distrusted_by",
            "distrusted_at",
            "change",
        ),
    ]
    actions = ["confirm", "distrust"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[StoredRelation]:
        return super().get_queryset(request).prefetch_related("markets")

    def meaning(self, row: StoredRelation) -> str:
        return wording.of_relation(row.relation, row.markets_by_id())

    @admin.display(boolean=True, description="Trusted")
    def is_trusted(self, row: StoredRelation) -> bool:
        return row.trusted

    @admin.display(boolean=True, description="Verified")
    def is_verified(self, row: StoredRelation) -> bool:
        return row.verified

    @admin.display(boolean=True)
    def cancellation_differs(self, row: StoredRelation) -> bool:
        return row.relation.cancellation_differs

    @admin.display(description="Outcomes")
    def named_outcomes(self, row: StoredRelation) -> str:
        markets = row.markets_by_id()
        named = ((wording.of_outcome(outcome, markets), outcome) for outcome in row.relation.outcomes)
        return format_html_join("", "<p>{} ({})</p>", named)

    def change(self, row: StoredRelation) -> str:
        edit = reverse("admin:agents_storedrelation_edit", args=[row.pk])
        links = '<a href="{}">Edit</a> · <a href="{}">Preview and confirm</a>'
        return format_html(links, edit, preview_address(relation=row.pk))

    @admin.action(description="Preview and confirm the selected relation")
    def confirm(self, request: HttpRequest, rows: QuerySet[StoredRelation]) -> HttpResponse | None:
        if rows.count() == 1:
            return redirect(preview_address(relation=rows.get().pk))
        messages.error(request, "Select one relation: each is confirmed with its meaning in front of you.")
        return None

    @admin.action(description="Distrust the selected relations")
    def distrust(self, request: HttpRequest, rows: QuerySet[StoredRelation]) -> None:
        apply_to_each(request, rows, trust.distrust, "Distrusted")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return actor_of(request).is_superuser

    def get_urls(self) -> list[URLPattern]:
        edit = self.admin_site.admin_view(self.edit_view)
        return [path("<int:object_id>/edit/", edit, name="agents_storedrelation_edit"), *super().get_urls()]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return self._form_view(request, "Add a relation", RelationForm(request.POST or None))

    def edit_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        row = get_object_or_404(StoredRelation, pk=object_id)
        return self._form_view(request, "Edit a relation", RelationForm(request.POST or None, row))

    def _form_view(self, request: HttpRequest, title: str, form: RelationForm) -> HttpResponse:
        if form.is_valid():
            return redirect(form.preview_address())
        context = {"title": title, "form": form, "submit": "Preview"}
        return render(request, "admin/agents/form.html", self.admin_site.each_context(request) | context)


@admin.register(RelationTemplate)
class RelationTemplateAdmin(ReadOnlyAdmin):
    list_display = ["example", "feed", "confirmed_by", "confirmed_at", "contradicted_at"]
    actions = ["forget"]

    @admin.action(description="Forget the selected confirmations and contradictions")
    def forget(self, request: HttpRequest, templates: QuerySet[RelationTemplate]) -> None:
        apply_to_each(request, templates, trust.forget_template, "Forgot")


@admin.register(SuspendedReader)
class SuspendedReaderAdmin(ReadOnlyAdmin):
    list_display = ["reader", "feed", "evidence", "created_at"]
    actions = ["reinstate"]

    @admin.action(description="Reinstate the selected readers")
    def reinstate(self, request: HttpRequest, readers: QuerySet[SuspendedReader]) -> None:
        apply_to_each(request, readers, trust.reinstate, "Reinstated")
