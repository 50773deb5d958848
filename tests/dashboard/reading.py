import html
import re

from django.utils.html import strip_tags


def text_of(response):
    """What a person would read, on one line."""
    return " ".join(html.unescape(strip_tags(response.content.decode())).split())


def terms_on(response):
    """What each Approve button of the page would send."""
    return re.findall(r'"terms": "([\d:]+)"', response.content.decode())
