from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from simple_history.admin import SimpleHistoryAdmin

from agents.admin.base import actor_of, apply_to_each
from agents.errors import DutchbookError
from agents.models import Agent, Rule
from agents.platform import edits
from agents.risk import rule_files, rule_formats, rule_text, rules
from agents.risk.rulebook import FIELDS
from agents.strategy import rule_preview

Table = tuple[Sequence[str], Sequence[Sequence[object]]]


class PercentField(forms.CharField):
    """Reads a percentage as an import does, so a bare 0.8 is refused as ambiguous."""

    def __init__(self, column: str, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.column = column

    def prepare_value(self, value: Any) -> str:
        return rule_text.show(self.column, value)

    def clean(self, value: Any) -> Any:
        try:
            return rule_text.parse(self.column, super().clean(value))
        except DutchbookError as error:
            raise forms.ValidationError(str(error)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class RuleForm(forms.ModelForm[Rule]):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in self.fields.keys() & rule_text.PERCENTAGES:
            self.fields[name] = PercentField(name, help_text=self.fields[name].help_text)
        # Not `instance`, which on the history page is an earlier version.
        self.stored = Rule.objects.filter(pk=self.instance.pk)
        if rule := self.stored.first():
            self.initial["seen"] = edits.snapshot(rule, rule_text.COLUMNS)

    def clean(self) -> dict[str, Any] | None:
        # Inside the admin's own transaction, the row stays locked until it is saved.
        with transaction.atomic():
            for rule in self.stored.select_for_update():
                try:
                    edits.require_unchanged(rule, rule_text.COLUMNS, self.cleaned_data.get("seen", ""))
                except DutchbookError as error:
                    raise forms.ValidationError(str(error)) from None
        return super().clean()


class EffectiveForm(forms.Form):
    agent = forms.ModelChoiceField(Agent.objects.all(), empty_label=None)
    market = forms.CharField(required=False, help_text="An id, a slug or an address. Empty for the account.")


class ImportForm(forms.Form):
    file = forms.FileField(help_text="CSV or YAML. Export first to see the columns.")
    dry_run = forms.BooleanField(required=False, initial=True, help_text="Show what would change, and stop.")


def _between(first: str, last: str) -> Sequence[str]:
    return FIELDS[FIELDS.index(first) : FIELDS.index(last) + 1]


def _or_explain(
    view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
) -> HttpResponse:
    try:
        return view(request, *args, **kwargs)
    except DutchbookError as error:
        messages.error(request, str(error))
        return redirect(request.path)


@admin.register(Rule)
class RuleAdmin(SimpleHistoryAdmin):  # type: ignore[misc]
    form = RuleForm
    list_display = ["__str__", "feed", "sets", "note"]
    list_select_related = ["feed", "agent"]
    list_filter = ["scope", "decision", "feed", "agent"]
    search_fields = ["target", "note"]
    fieldsets = [
        (None, {"fields": [*rule_text.ADDRESS, "decision", "note", "seen"], "description": Rule.__doc__}),
        ("Thresholds", {"fields": _between("min_profit", "allowed_bases")}),
        ("Limits", {"fields": _between("max_trade", "trades_per_cycle")}),
        ("Timing, approval and safety", {"fields": _between("proposal_minutes", "trade_near_end")}),
    ]

    def sets(self, rule: Rule) -> str:
        shown = ((name, rule_text.show(name, getattr(rule, name))) for name in FIELDS)
        return ", ".join(f"{name.replace('_', ' ')} {text}" for name, text in shown if text)

    def get_readonly_fields(self, request: HttpRequest, obj: Rule | None = None) -> Sequence[str]:
        return rule_text.ADDRESS if obj and (obj.is_root or obj.caused_by_id) else ()

    def has_delete_permission(self, request: HttpRequest, obj: Rule | None = None) -> bool:
        return actor_of(request).is_superuser and not (obj and obj.is_root)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _or_explain(super().changeform_view, request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _or_explain(super().delete_view, request, *args, **kwargs)

    def history_form_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _or_explain(super().history_form_view, request, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Rule, form: Any, change: bool) -> None:
        rules.save(actor_of(request), obj)
        for warning in filter(None, rules.warnings([obj])):
            messages.warning(request, warning)

    def delete_model(self, request: HttpRequest, obj: Rule) -> None:
        rules.delete(actor_of(request), obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Rule]) -> None:
        apply_to_each(request, queryset, rules.delete, "Deleted")

    def get_urls(self) -> list[URLPattern]:
        views: dict[str, Any] = {
            "effective/": self.effective,
            "preview/": self.preview,
            "import/": self.import_file,
            "export.<str:kind>": self.export,
        }
        own = [
            path(route, self.admin_site.admin_view(view), name=f"agents_rule_{view.__name__}")
            for route, view in views.items()
        ]
        return [*own, *super().get_urls()]

    def effective(self, request: HttpRequest) -> HttpResponse:
        form, tables = EffectiveForm(request.GET or None), list[Table]()
        if form.is_valid():
            try:
                values = rules.effective(actor_of(request), **form.cleaned_data)
                tables.append((["Field", "Value", "From"], [astuple(value) for value in values]))
            except DutchbookError as error:
                form.add_error(None, str(error))
        return self._page(request, "The rule in force", form=form, submit="Show", tables=tables, reads=True)

    def preview(self, request: HttpRequest) -> HttpResponse:
        rule = self.get_object(request, request.GET.get("rule", ""))
        form = self.get_form(request, rule)(request.POST, instance=rule)
        if not form.is_valid():
            problems = [(name, " ".join(texts)) for name, texts in form.errors.items()]
            return self._page(request, "This rule cannot be saved", tables=[(["Field", "Problem"], problems)])
        changes: Table = (["Change"], [[change] for change in rules.changes(form.instance)])
        return self._page(
            request, "Preview: nothing is saved", tables=[changes, *self._effects(request, [form.instance])]
        )

    def import_file(self, request: HttpRequest) -> HttpResponse:
        form, tables = ImportForm(request.POST or None, request.FILES or None), list[Table]()
        if form.is_valid():
            data, dry_run = (
                form.cleaned_data["file"].read(rule_formats.MOST_BYTES + 1),
                form.cleaned_data["dry_run"],
            )
            try:
                imported = rule_files.import_rules(actor_of(request), data, dry_run=dry_run)
            except DutchbookError as error:
                form.add_error(None, forms.ValidationError(str(error).splitlines()))
            else:
                rows = [
                    (each.rule, "; ".join(each.changes) or "unchanged", each.warning) for each in imported
                ]
                tables.append((["Rule", "Changes", "Warning"], rows))
                tables += self._effects(request, [each.rule for each in imported]) if dry_run else []
                messages.success(
                    request, "This was a dry run: nothing was changed." if dry_run else "Imported."
                )
        return self._page(request, "Import rules", form=form, submit="Import", tables=tables)

    def export(self, request: HttpRequest, kind: str) -> HttpResponse:
        if kind == "yaml":
            body, name = rule_files.export_yaml(rules.visible(actor_of(request))), "rules.yaml"
        else:
            # The mark makes Excel read the file as UTF-8.
            body, name = "\ufeff" + rule_files.export_csv(rules.visible(actor_of(request))), "rules.csv"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return HttpResponse(body, content_type="text/plain; charset=utf-8", headers=headers)

    def _effects(self, request: HttpRequest, changed: list[Rule]) -> list[Table]:
        try:
            effects = rule_preview.effects(actor_of(request), changed)
        except DutchbookError as error:
            messages.warning(
                request, f"The effect on current opportunities and positions cannot be shown. {error}"
            )
            return []
        rows = [
            (e.agent, e.opportunity, e.before, "The same." if e.after == e.before else e.after)
            for e in effects
        ]
        return [(["Agent", "Opportunity or position", "Now", "After the change"], rows)]

    def _page(self, request: HttpRequest, title: str, **context: Any) -> HttpResponse:
        return render(
            request,
            "admin/agents/form.html",
            self.admin_site.each_context(request) | context | {"title": title},
        )
