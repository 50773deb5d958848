"""What the API's views share. A view translates: each of its writes is one call to the desk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.contrib.auth.models import User
from django.db import models
from drf_spectacular.utils import extend_schema
from rest_framework import decorators, mixins, viewsets

from dashboard.api.inputs import ID_PATTERN, Input

Row = TypeVar("Row", bound=models.Model)
Method = TypeVar("Method", bound=Callable[..., Any])


def post(
    answer: Any, body: type[Input] | None = None, *, status: int = 200, detail: bool = True, **options: Any
) -> Callable[[Method], Any]:
    """Route `POST .../{id}/method-name/` to a method, and enter it in the schema."""

    def route(method: Method) -> Any:
        options.setdefault("url_path", method.__name__.replace("_", "-"))
        routed = decorators.action(["POST"], detail, **options)(method)
        return extend_schema(request=body, responses={status: answer})(routed)

    return route


class DeskViewSet(viewsets.GenericViewSet[Row]):
    lookup_value_regex = ID_PATTERN

    @property
    def actor(self) -> User:
        return cast(User, self.request.user)

    def read(self, body: type[Input] = Input) -> dict[str, Any]:
        serializer = body(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class Rows(mixins.ListModelMixin, mixins.RetrieveModelMixin, DeskViewSet[Row]):
    """A read-only viewset. `visible` gives its rows; `queryset` only tells the schema the model."""

    def visible(self) -> models.QuerySet[Row]:
        raise NotImplementedError

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset() if getattr(self, "swagger_fake_view", False) else self.visible()
