"""The search box and the drop-downs above a list."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from agents import messages
from agents.marketdata import search


class Filters(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, max_length=300, widget=forms.SearchInput)

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        self.fields["q"].widget.attrs["placeholder"] = self.fields["q"].label

    def value(self, name: str) -> Any:
        """A field's cleaned value, or None if it is empty or invalid."""
        self.is_valid()
        return self.cleaned_data.get(name)

    @property
    def text(self) -> str:
        return str(self.value("q") or "")

    def words_in(self, column: str) -> Q:
        """Rows that have every word of the search in that column, whatever the accents."""
        return search.has_words(f"{column}__folded", self.text)

    def words_in_message(self, column: str) -> Q:
        """Like `words_in` for a MessageField: each word is in its English, or in its translated wording."""
        found = Q()
        for word in self.text.split()[: search.MOST_WORDS]:
            codes = ((f"{column}__code", code) for code in messages.translated_with(word))
            found &= Q((f"{column}__text__icontains", word), *codes, _connector=Q.OR)
        return found


def choice(label: StrOrPromise, anything: StrOrPromise, **options: StrOrPromise) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", anything), *options.items()])
