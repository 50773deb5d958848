from datetime import timedelta

from django.utils.translation import gettext as _


def in_words(span: timedelta) -> str:
    """A length of time in the largest unit of which it has two, such as "90 s" or "3 days"."""
    seconds = span.total_seconds()
    units = ((86_400, _("%s days")), (3600, _("%s h")), (60, _("%s min")))
    size, text = next((unit for unit in units if seconds >= 2 * unit[0]), (1, _("%s s")))
    return text % f"{round(seconds / size, 1 if seconds < 10 else None):g}"
