from typing import Any

from django.urls import path

from dashboard.consumers import PageConsumer

_consumer: Any = PageConsumer.as_asgi()

websocket_urlpatterns = [path("live/", _consumer)]
