from collections.abc import Sequence
from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import permissions
from agents.errors import NotFound
from agents.marketdata import search
from agents.markets.book import Book
from agents.models import StoredMarket
from agents.platform import venues
from agents.reports.markets import BookReport, MarketReport
from agents.venues.feed import FeedError
from dashboard.api.base import Rows
from dashboard.api.inputs import FeedFilters, Switch

_ONE_MARKET = extend_schema(
    parameters=[
        OpenApiParameter("id", str, OpenApiParameter.PATH, description="The market's id on its feed."),
        OpenApiParameter("agent", str, description="Needed only if two of your feeds have that id."),
    ]
)


class FeedUnavailable(exceptions.APIException):
    status_code = 503


class MarketFilters(FeedFilters):
    market = django_filters.BaseInFilter("venue_id", help_text="Ids, with commas between.")
    event = django_filters.CharFilter("event_id", max_length=100)
    search = django_filters.CharFilter(
        method="by_text", max_length=300, help_text="Words, an id or an address."
    )
    listed = Switch()
    settled = Switch()

    def by_text(self, rows: QuerySet[StoredMarket], field: str, text: str) -> QuerySet[StoredMarket]:
        return search.matching(rows, text)


@extend_schema_view(retrieve=_ONE_MARKET)
class Markets(Rows[StoredMarket]):
    """The markets of your agents' feeds, as they were last listed. Newest first."""

    queryset = StoredMarket.objects.none()
    serializer_class: Any = MarketReport
    filterset_class = MarketFilters
    lookup_value_regex = "[^/\x00]{1,100}"

    def visible(self) -> QuerySet[StoredMarket]:
        feeds = {agent.feed_id for agent in permissions.visible_agents(self.actor)}
        return StoredMarket.objects.filter(feed__in=feeds).prefetch_related("feed").order_by("-pk")

    def get_object(self) -> StoredMarket:
        match list(self.filter_queryset(self.visible()).filter(venue_id=self.kwargs["pk"])[:2]):
            case [row]:
                return row
            case []:
                raise NotFound(f"There is no such market among the agents of {self.actor}.")
        raise exceptions.ValidationError({"agent": "Two of your feeds have that id. Name an agent."})


class Books(Markets):
    """The markets' order books, read from the feed now. Prices are those of YES, and NO is 1 less each."""

    serializer_class = BookReport

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.visible()))
        return self.get_paginated_response(_books(page or ()))

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(_books([self.get_object()])[0])


def _books(rows: Sequence[StoredMarket]) -> list[Any]:
    books: dict[int, dict[str, Book]] = {}
    for feed in {row.feed for row in rows}:
        tradable = [row.market for row in rows if row.feed == feed and row.market.tradable]
        try:
            books[feed.pk] = venues.feed_of(feed).books(tradable) if tradable else {}
        except FeedError as error:
            raise FeedUnavailable(str(error)) from error
    return [BookReport((row, books[row.feed_id].get(row.venue_id))).data for row in rows]
