"""Agents and trades as plain data, for the commands' `--json`."""

from dataclasses import asdict
from typing import Any

from agents.desk import halting, metrics, orders
from agents.models import Agent, Order, Trade


def agent(row: Agent) -> dict[str, Any]:
    return {
        "id": row.pk,
        "name": row.name,
        "feed": row.feed.key,
        "funds": row.funds,
        "mode": row.mode,
        "lifecycle": row.lifecycle,
        "lifecycle_reason": row.lifecycle_reason,
        "halted": halting.why_halted(row) or row.wallet_problem,
        "interval_seconds": row.interval.total_seconds(),
        "next_cycle_at": row.next_cycle_at,
        "metrics": asdict(metrics.of(row)),
    }


def trade(row: Trade) -> dict[str, Any]:
    same_name = (
        *(
            "kind",
            "status",
            "status_reason",
            "title",
            "source",
            "reason",
            "priority",
            "version",
            "position_id",
        ),
        *("expected_profit", "actual_profit", "max_cost", "min_profit", "min_proceeds", "repair_allowance"),
        *("approvals_needed", "created_at", "expires_at", "decided_at", "finished_at"),
    )
    return {
        "id": row.pk,
        "agent": row.agent.name,
        **{name: getattr(row, name) for name in same_name},
        "decided_by": row.decided_by and row.decided_by.username,
        "legs": row.quote["legs"] if row.quote else row.sale,
    }


def trade_in_full(row: Trade) -> dict[str, Any]:
    return trade(row) | {
        "quote": row.quote,
        "rule_values": row.rule_values,
        "checks": row.checks,
        "situation": row.situation or None,
        "orders": [_order(order) for order in orders.of(row)],
    }


def _order(row: Order) -> dict[str, Any]:
    fill_names = ("shares", "amount", "fee", "status", "transaction")
    return {
        "id": row.pk,
        "market": row.market.venue_id,
        **{name: getattr(row, name) for name in ("side", "is_buy", "shares", "limit", "hash", "status")},
        "fills": [{name: getattr(fill, name) for name in fill_names} for fill in row.fills.all()],
    }
