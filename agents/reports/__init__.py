"""The desk's rows as JSON. The commands print these shapes, and the API serves and documents them."""

from collections.abc import Mapping
from typing import Any

from agents.models import Agent, Trade
from agents.reports.agents import AgentReport
from agents.reports.trades import FullTradeReport, TradeReport


def agent(row: Agent) -> Mapping[str, Any]:
    return AgentReport(row).data


def trade(row: Trade) -> Mapping[str, Any]:
    return TradeReport(row).data


def trade_in_full(row: Trade) -> Mapping[str, Any]:
    return FullTradeReport(row).data
