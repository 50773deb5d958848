from typing import Any

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port, validate_host

from project.launcher.ports import in_url


class SameOriginOnly:
    """Refuses a socket that another site's page opens with the user's cookie.

    Channels' own validator ignores the port, which would admit every other server on localhost.
    """

    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        allowed = is_our_page(origin=headers.get(b"origin", ""), host=headers.get(b"host", ""))
        application = self.application if allowed else WebsocketDenier.as_asgi()
        await application(scope, receive, send)


def is_our_page(*, origin: str, host: str) -> bool:
    if origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    domain, _ = split_domain_port(host)
    return origin in (f"http://{host}", f"https://{host}") and validate_host(domain, settings.ALLOWED_HOSTS)


def admitting_own_addresses(application: Any) -> Any:
    """Allow, as a host, each IP address of this machine that a request really arrives at.

    On 0.0.0.0 they are not known beforehand. Names are what DNS rebinding abuses, and stay refused.
    """

    async def admit(scope: Any, receive: Any, send: Any) -> None:
        if scope.get("server") and (own := in_url(scope["server"][0])) not in settings.ALLOWED_HOSTS:
            settings.ALLOWED_HOSTS.append(own)
        await application(scope, receive, send)

    return admit
