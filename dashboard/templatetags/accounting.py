from decimal import Decimal

from django import template
from django.utils.html import format_html

from dashboard.templatetags.figures import MINUS, money

register = template.Library()


@register.filter
def booked(amount: Decimal, exact: bool) -> str:
    """An amount of a statement: if `exact`, to the millionth, with what is less than a cent set quieter."""
    if not exact:
        return money(amount)
    digits = f"{abs(amount):,.6f}"
    return format_html(
        '{}${}<span class="hint">{}</span>', MINUS if amount < 0 else "", digits[:-4], digits[-4:]
    )
