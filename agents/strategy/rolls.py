"""Prices a roll, and queues the reopening that follows its close."""

from agents.errors import DutchbookError, Refused
from agents.execution import queue
from agents.execution.choices import Progress
from agents.marketdata import relations
from agents.messages.trades import Proposed, TradeEvent
from agents.models import Position, Trade
from agents.money import ZERO
from agents.platform import events
from agents.portfolio import sales
from agents.portfolio.sales import Sale
from agents.strategy import quotes


def price(position: Position) -> Sale | None:
    """The sale, where selling and reopening with the proceeds beats holding. Otherwise None."""
    try:
        sale = sales.price_now(position)
    except Refused:
        return None
    try:
        quoter = quotes.Quoter(position.agent)
        # The roll's own hold on its markets must not count against it.
        quoter.blocked = {}
        gain = quotes.quote_markets(position.agent, _group_of(position), quoter, sale.proceeds).min_profit
    except Refused:
        gain = ZERO
    return sale if sale.proceeds + gain > position.guaranteed else None


def only_renews(trade: Trade) -> bool:
    """Whether this is a roll that was approved to sell, and holding has since become the better choice."""
    return trade.kind == Trade.Kind.ROLL and bool(trade.sale and trade.position and not price(trade.position))


def reopen(roll: Trade) -> None:
    """Queue the second half of a roll that has closed its position.

    It is a trade of its own, because an approval binds the terms that it saw.
    """
    agent, position = roll.agent, roll.position
    if not (roll.is_finished and position and position.closed_at):
        return
    try:
        quoter = quotes.Quoter(agent, by_person=roll.queued_by is not None)
        quote = quotes.quote_markets(agent, _group_of(position), quoter, Progress(roll).cash)
        queue.opening(agent, quote, queue.Origin(Proposed.REOPENING(roll=roll), roll.queued_by))
    except DutchbookError as error:
        events.record(
            agent, "trade.not_reopened", TradeEvent.NOT_REOPENED(roll=roll, reason=error), trade=roll
        )


def _group_of(position: Position) -> tuple[str, ...]:
    """Every market of the group that the position was opened in."""
    held = position.holdings.values_list("market__venue_id", flat=True)
    return relations.group_around(position.agent.feed, held).markets
