import html
import re
from urllib.parse import urlencode

from django.utils.html import strip_tags


def text_of(response):
    """What a person would read, on one line."""
    return " ".join(html.unescape(strip_tags(response.content.decode())).split())


def terms_on(response):
    """What each Approve button of the page would send."""
    return re.findall(r'"terms": "([\d:]+)"', response.content.decode())


def press_trust(client, preview):
    """Send the form of a relation's preview, as a browser would."""
    form = preview.text.partition('/relations/confirm/"')[2].partition("</form>")[0]
    fields = [
        (name, html.unescape(value)) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)
    ]
    assert fields, text_of(preview)
    return client.post("/relations/confirm/", urlencode(fields), "application/x-www-form-urlencoded")
