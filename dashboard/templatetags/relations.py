from django import template

from agents.marketdata import wording
from dashboard import premises

register = template.Library()
register.filter("reason", wording.reason_of)
register.filter("address", premises.url)


@register.filter
def relates(reader: str) -> str:
    return str(wording.READERS.get(reader, ""))
