from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agents.admin.base import ReadOnlyAdmin, apply_to_each
from agents.execution import decisions, kill_switch
from agents.models import Agent, AgentEvent, LedgerEntry, Position, Posting, StoredMarket, Trade


@admin.register(Agent)
class AgentAdmin(ReadOnlyAdmin):
    list_display = ["name", "feed", "funds", "mode", "lifecycle", "halt_reason", "owner"]
    actions = ["halt", "resume"]

    @admin.action(description="Halt the selected agents")
    def halt(self, request: HttpRequest, agents: QuerySet[Agent]) -> None:
        apply_to_each(request, agents, kill_switch.halt, "Halted")

    @admin.action(description="Resume the selected agents")
    def resume(self, request: HttpRequest, agents: QuerySet[Agent]) -> None:
        apply_to_each(request, agents, kill_switch.resume, "Resumed")


@admin.register(Trade)
class TradeAdmin(ReadOnlyAdmin):
    """Lists trades. It cannot approve: an approval binds terms, which this list does not show."""

    list_display = ["id", "agent", "kind", "status", "title", "expected_profit", "created_at"]
    list_filter = ["status", "kind", "agent"]
    search_fields = ["title"]
    actions = ["reject", "cancel"]

    @admin.action(description="Reject the selected trades")
    def reject(self, request: HttpRequest, trades: QuerySet[Trade]) -> None:
        apply_to_each(request, trades, decisions.reject, "Rejected")

    @admin.action(description="Cancel the selected trades")
    def cancel(self, request: HttpRequest, trades: QuerySet[Trade]) -> None:
        apply_to_each(request, trades, decisions.cancel, "Canceled")


@admin.register(Position)
class PositionAdmin(ReadOnlyAdmin):
    list_display = ["id", "agent", "title", "invested", "guaranteed", "realised", "opened_at", "closed_at"]
    list_filter = ["agent"]


class PostingInline(admin.TabularInline[Posting, LedgerEntry]):
    model = Posting


@admin.register(LedgerEntry)
class LedgerEntryAdmin(ReadOnlyAdmin):
    list_display = ["id", "agent", "kind", "memo", "created_at"]
    list_filter = ["kind", "agent"]
    inlines = [PostingInline]


@admin.register(AgentEvent)
class AgentEventAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "agent", "level", "kind", "message"]
    list_select_related = ["agent"]
    list_filter = ["level", "agent"]
    search_fields = ["message__text__icontains"]


@admin.register(StoredMarket)
class MarketAdmin(ReadOnlyAdmin):
    list_display = ["venue_id", "question", "event_slug", "feed", "listed", "settled"]
    list_filter = ["feed", "listed", "settled"]
    search_fields = ["=venue_id", "question", "event_slug"]
