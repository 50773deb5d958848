"""A desk that has traded for years, made by copying a few real trades, and the address of every page."""

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max
from django.urls import URLResolver, get_resolver, reverse

from agents import models
from agents.execution import decisions
from agents.panel.drills import Plan
from agents.portfolio import metrics
from agents.research import drills
from agents.strategy import manual_trades
from dashboard.navigation import PLACES
from dashboard.page import Page
from tests.backtest.results import finished_backtest
from tests.research.investigator.moves import placeholders

HISTORY = (
    *(models.Opportunity, models.Verdict, models.Position, models.Holding, models.Trade),
    *(models.Trade.markets.through, models.Approval, models.Order, models.Fill),
    *(models.LedgerEntry, models.Posting, models.Valuation, models.AgentEvent),
)


def trade_five_times(bench):
    """One position is opened and redeemed, one opened and closed, and a proposal is rejected."""
    bench.hold("redeemed")
    bench.resolve("redeemed-a", 1)
    bench.resolve("redeemed-b", 0)
    manual_trades.redeem(bench.admin, bench.agent)
    bench.work()
    bench.approve(manual_trades.close(bench.admin, bench.hold("closed")))
    bench.race("rejected")
    decisions.reject(bench.admin, *bench.cycle())
    bench.race("rejected", "0.49", "0.51")
    bench.watch()
    metrics.record_valuation(bench.agent)


def add_current_work(bench, name):
    """A position, and a proposal, which is returned."""
    bench.hold(f"held-{name}")
    bench.race(f"pending-{name}")
    return bench.cycle()[0]


@transaction.atomic
def double(tables=HISTORY):
    """Copy every row. Nothing in them may be unfinished, and the running balances are left as they were."""
    offsets = {model: model.objects.aggregate(last=Max("pk"))["last"] or 0 for model in tables}
    with connection.cursor() as cursor:
        for model in tables:
            fields, table = model._meta.concrete_fields, model._meta.db_table
            columns = ", ".join(f'"{field.column}"' for field in fields)
            copies = ", ".join(_copy(field, offsets) for field in fields)
            cursor.execute(f"INSERT INTO {table} ({columns}) SELECT {copies} FROM {table}")
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _copy(field, offsets):
    if offset := offsets.get(field.model if field.primary_key else field.related_model):
        return f'"{field.column}" + {offset}'
    if field.unique:
        return f"'copy-' || (id + {offsets[field.model]})"
    return f'"{field.column}"'


def every_page(bench, trade, market):
    """Found in the URL patterns, so that a new page cannot be forgotten. It adds the rows that some show."""
    made = placeholders(bench, *trade.basket.markets)
    drill = drills.start(bench.admin, bench.stored, Plan(games=1), "workflow", bare_words=True)
    bench.work()
    known = {"trade_id": trade.pk, "agent_id": trade.agent_id, "position_id": trade.position_id}
    known |= {"run_id": made["investigation"], "candidate_id": made["candidate"]}
    known |= {"drill_id": drill.pk, "review_id": drill.games.get().pk}
    known["backtest_id"] = finished_backtest(bench).pk
    names = {tab.url_name for place in PLACES for tab in place.tabs}
    queries = dict.fromkeys(("group", "group-prices"), f"?market={market}")
    queries["preview-relation"] = f"?relation={bench.stored.relations.filter(current=True).latest('pk').pk}"
    found = []
    for pattern in _patterns(get_resolver("dashboard.urls")):
        if pattern.name in names or isinstance(getattr(pattern.callback, "page", pattern.callback), Page):
            address = reverse(pattern.name, kwargs={name: known[name] for name in pattern.pattern.converters})
            found.append(address + queries.get(pattern.name, ""))
    return found


def _patterns(resolver):
    for entry in resolver.url_patterns:
        yield from _patterns(entry) if isinstance(entry, URLResolver) else [entry]
