import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
pages = get_asgi_application()

# These import models, so Django has to be set up first.
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from dashboard.routing import websocket_urlpatterns  # noqa: E402
from project.origins import SameOriginOnly  # noqa: E402

# A socket reads its own session, before every push.
application = ProtocolTypeRouter(
    {"http": pages, "websocket": SameOriginOnly(CookieMiddleware(URLRouter(websocket_urlpatterns)))}
)
