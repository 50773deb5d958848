from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest

from agents.errors import DutchbookError

Row = TypeVar("Row")


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """Rows that only the desk writes. Actions go through the desk too."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def actor_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def apply_to_each(
    request: HttpRequest, rows: Iterable[Row], act: Callable[[User, Row], object], done: str
) -> None:
    count = 0
    for row in rows:
        try:
            act(actor_of(request), row)
            count += 1
        except DutchbookError as error:
            messages.error(request, str(error))
    if count:
        messages.success(request, f"{done}: {count}.")
