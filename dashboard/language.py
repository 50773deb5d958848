"""Pages follow the reader's language. What programs read is always English."""

from django.http import HttpRequest
from django.middleware import locale
from django.urls import reverse
from django.utils import translation


class LocaleMiddleware(locale.LocaleMiddleware):
    """Django's own, except that the API ignores the browser's language and cookie."""

    def process_request(self, request: HttpRequest) -> None:
        if request.path.startswith(reverse("api:api-root")):
            translation.activate("en")
        else:
            super().process_request(request)
