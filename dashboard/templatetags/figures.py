"""How amounts and times are written. Each filter shows a dash for a missing value."""

from datetime import datetime, timedelta
from decimal import ROUND_FLOOR, Decimal

from django import template
from django.templatetags.static import static
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from agents.messages import durations
from agents.money import CENT, dollars, plain
from agents.platform import clock

register = template.Library()

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"


@register.filter
def money(amount: Decimal | int | None) -> str:
    """$1,234.50"""
    return MISSING if amount is None else dollars(Decimal(amount)).replace("-", MINUS)


@register.filter
def at_least(amount: Decimal | None) -> Decimal | None:
    """Down to the cent, because a guarantee is never rounded up."""
    return None if amount is None else amount.quantize(CENT, ROUND_FLOOR)


@register.filter
def profit(amount: Decimal | int | None) -> str:
    """+$12.30 in green, or with a minus in red."""
    text = money(amount)
    if amount is None or text == money(0):
        return text
    if amount < 0:
        return format_html('<span class="loss">{}</span>', text)
    return format_html('<span class="gain">+{}</span>', text)


@register.filter
def percent(fraction: Decimal | float | None) -> str:
    """0.123 is 12.3%."""
    if fraction is None:
        return MISSING
    return f"{fraction:,.{1 if -1 < fraction < 1 else 0}%}".replace("-", MINUS)


@register.filter
def cents(price: Decimal | None) -> str:
    """A share's price: 0.425 is 42.5¢."""
    return MISSING if price is None else f"{plain(round(Decimal(price) * 100, 2))}¢"


@register.filter
def shares(count: Decimal | None) -> str:
    return MISSING if count is None else f"{count.quantize(CENT, ROUND_FLOOR).normalize():,f}"


@register.filter
def duration(span: timedelta | None) -> str:
    return MISSING if span is None else durations.in_words(span)


@register.filter
def moment(at: datetime | None) -> str:
    """A date and time in the viewer's zone."""
    return _time(at, _("M j, H:i:s"))


@register.filter
def day(at: datetime | None) -> str:
    return _time(at, _("M j, Y"))


@register.filter
def ago(at: datetime | None) -> str:
    """How long ago, or how soon. The browser keeps it current, so the region need not be sent again."""
    return _time(at, _("M j, H:i"), "relative")


@register.filter
def due(at: datetime | None) -> str:
    """A date, or how soon where that is within a day."""
    return ago(at) if at and timedelta(0) < at - clock.now() < timedelta(days=1) else day(at)


@register.filter
def countdown(at: datetime | None) -> str:
    """Minutes and seconds until then, kept current by the browser."""
    return _time(at, "H:i", "countdown")


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("dashboard/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


def _time(at: datetime | None, pattern: str, ticks: str = "") -> str:
    if not at:
        return MISSING
    local = timezone.localtime(at)
    return format_html(
        '<time datetime="{}" title="{}" data-ticks="{}">{}</time>',
        local.isoformat(timespec="seconds"),
        f"{local:%Y-%m-%d %H:%M:%S %Z}",
        ticks,
        formats.date_format(local, pattern),
    )
