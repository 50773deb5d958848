"""Decides whether an agent should close or roll a position, and queues that."""

from collections.abc import Mapping
from contextlib import suppress

from agents.errors import Refused
from agents.execution import queue
from agents.execution.queue import Origin
from agents.markets.book import Book
from agents.models import Position, Trade
from agents.money import CENT, at_least
from agents.portfolio import sales
from agents.portfolio.sales import WHOLE, Sale
from agents.risk import exits
from agents.risk.rulebook import Rulebook, RuleValues
from agents.strategy import rolls

# An agent that takes a gain sells the first of these parts whose leg risk fits its repair allowance.
PARTS = tuple(WHOLE / 2**halvings for halvings in range(6))


def price_gain(position: Position, books: Mapping[str, Book], terms: RuleValues) -> Sale | None:
    """The sale that surely brings more than holding, cut until its leg risk fits the repair allowance."""
    least = max(terms.min_profit or CENT, CENT)
    with suppress(Refused):
        for part in PARTS:
            sale = sales.price(position.holdings.all(), books, part)
            if sales.gain_on(position, sale) < least:
                break
            if sales.leg_risk_of(position, sale) <= terms.repair_allowance:
                return sale
    return None


def exit_for(
    position: Position, books: dict[str, Book], rules: Rulebook
) -> tuple[Origin | None, Sale | None]:
    """Why the agent would end a position now, if at all, and the sale. A roll is priced when it is queued."""
    holdings = list(position.holdings.all())
    terms = rules.in_force(sales.markets_of(holdings).values(), held=True)
    causes = exits.causes(position, terms)
    if Trade.Cause.NEVER in causes:
        return Origin("Its rule now says never.", cause=Trade.Cause.NEVER), sales.price(holdings, books)
    if Trade.Cause.GAIN in causes and (sale := price_gain(position, books, terms)):
        reason = f"Selling now brings {at_least(sales.gain_on(position, sale))} more than holding."
        return Origin(reason, cause=Trade.Cause.GAIN), sale
    if Trade.Cause.LIFETIME in causes:
        reason = f"It has been held for its lifetime of {terms.position_days} days."
        return Origin(reason, cause=Trade.Cause.LIFETIME), None
    return None, None


def review(position: Position, books: dict[str, Book], rules: Rulebook) -> Trade | None:
    origin, sale = exit_for(position, books, rules)
    if origin is None:
        return None
    if sale is None:
        return queue.closing(position, rolls.price(position), origin, Trade.Kind.ROLL)
    return queue.closing(position, sale, origin)
