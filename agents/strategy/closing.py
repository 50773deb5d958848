"""Decides whether an agent should close or roll a position, and queues that."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from agents.errors import Refused
from agents.execution import queue
from agents.execution.queue import Origin
from agents.markets.book import Book
from agents.messages.trades import Proposed
from agents.models import Position, Trade
from agents.money import CENT
from agents.portfolio import sales
from agents.portfolio.sales import WHOLE, Sale
from agents.risk import exits
from agents.risk.rulebook import Rulebook, RuleValues
from agents.strategy import rolls

# An agent that takes a gain sells the first of these parts whose leg risk fits its repair allowance.
PARTS = tuple(WHOLE / 2**halvings for halvings in range(6))


class Exit(NamedTuple):
    origin: Origin
    # None for a roll, which is priced when it is queued.
    sale: Sale | None


def price_gain(position: Position, books: Mapping[str, Book], values: RuleValues) -> Sale | None:
    """The sale that surely brings more than holding, cut until its leg risk fits the repair allowance."""
    least = max(values.min_profit or CENT, CENT)
    with suppress(Refused):
        for part in PARTS:
            sale = sales.price(position.holdings.all(), books, part)
            if sales.gain_on(position, sale) < least:
                break
            if sales.leg_risk_of(position, sale) <= values.repair_allowance:
                return sale
    return None


def exit_for(position: Position, books: dict[str, Book], rules: Rulebook) -> Exit | None:
    """How the agent would leave a position now, or None if it would keep it."""
    holdings = list(position.holdings.all())
    values = rules.in_force(sales.markets_of(holdings).values(), held=True)
    causes = exits.causes(position, values)
    if Trade.Cause.NEVER in causes:
        return Exit(Origin(Proposed.RULE_SAYS_NEVER(), cause=Trade.Cause.NEVER), sales.price(holdings, books))
    if Trade.Cause.GAIN in causes and (sale := price_gain(position, books, values)):
        gain = sales.gain_on(position, sale)
        return Exit(Origin(Proposed.GAIN(gain=gain), cause=Trade.Cause.GAIN), sale)
    if Trade.Cause.LIFETIME in causes:
        reason = Proposed.LIFETIME(days=values.position_days)
        return Exit(Origin(reason, cause=Trade.Cause.LIFETIME), None)
    return None


def propose(position: Position, books: dict[str, Book], rules: Rulebook) -> Trade | None:
    """Queue the close or the roll that the position calls for, if any."""
    chosen = exit_for(position, books, rules)
    if chosen is None:
        return None
    if chosen.sale is None:
        return queue.closing(position, rolls.price(position), chosen.origin, Trade.Kind.ROLL)
    return queue.closing(position, chosen.sale, chosen.origin)
