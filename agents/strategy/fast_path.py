"""From a window that the watcher has seen to a basket's first orders, in one commit.

It quotes, queues, approves and starts a trade through the functions that a cycle and the trade's graph use.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import timedelta

from agents.errors import DutchbookError, Refused
from agents.execution import queue, starting, statuses
from agents.execution.queue import Origin
from agents.execution.repricing import Plan
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, opportunities, relations
from agents.marketdata.handover import Window
from agents.markets.book import Book
from agents.markets.market import Market
from agents.messages.trades import NotQueued, Proposed
from agents.models import Agent, Opportunity, Order, Trade, TradeStatus
from agents.money import total
from agents.platform import clock, locks, venues
from agents.platform.leases import Lease
from agents.relations.groups import Group
from agents.risk import halts, reviews
from agents.risk.net_edge import RuledOut
from agents.strategy.quotes import Quoter
from agents.venues.broker import BrokerError, SignedOrder

# Books that were handed over longer ago than this are read again.
BOOKS_SERVE = timedelta(seconds=2)


class Overtaken(Refused):
    """The window closed or narrowed before its orders were committed."""


@dataclass(frozen=True, slots=True)
class Opened:
    """A window's trade. With a lease, its first orders are committed, and must be sent."""

    trade: Trade
    lease: Lease | None = None
    batch: tuple[Order, ...] = ()


def agents_for(feed_id: int) -> list[Agent]:
    """The agents that trade a feed's windows with no person, live ones first."""
    agents = Agent.objects.scheduled().filter(feed=feed_id, mode=Agent.Mode.AUTO)
    return list(agents.select_related("feed").order_by("funds", "pk"))


def open_window(
    agent: Agent, window: Window, *, newest: Callable[[], Window | None], turn: AbstractContextManager[object]
) -> Opened:
    """Queue a trade for the window and, if it needs no person, commit it with its first signed orders.

    `newest` gives the window as it is now. Baskets that share a `turn` are sized one after another, each on
    the cash that the last has left. Raises Refused, with the reason, if there is no trade.
    """
    rows = catalogue.rows(agent.feed, window.basket.markets)
    markets = {key: row.market for key, row in rows.items()}
    venues.broker_of(agent).warm_up(markets.values())
    books = _books(agent, window, markets)
    with turn:
        if blocked := halts.why_not_opening(agent):
            raise Refused(blocked)
        quote = _quote(agent, window, markets, books)
        origin = Origin(Proposed.MISPRICED(decision=quote.rule_values.decision), seen_at=window.seen_at)
        needed_reviews = reviews.before_opening(agent.feed, quote.basket.relations, may_wait=False)
        plan = Plan(quote.basket.legs, batching=quote.batching)
        signed = _sign(agent, plan, markets)
        with locks.account(agent) as agent:
            used = [rows[key] for key in quote.basket.markets]
            opened = Opened(trade := queue.add_opening(agent, quote, origin, used, needed_reviews))
            if signed and trade.status == TradeStatus.APPROVED:
                batch = starting.begin(trade, plan, signed)
                opened = Opened(trade, statuses.claim(trade), tuple(batch))
            # News that moves two related books comes in two frames, and the first alone looks like a window.
            if not _still_offers(newest(), plan):
                raise Overtaken(NotQueued.WINDOW_CLOSED())
    return opened


def record_outcome(agent: Agent, opportunity: Opportunity, outcome: Trade | DutchbookError) -> None:
    """Keep with an opportunity the trade that came of it, or why none did."""
    key = opportunity.pk
    edges = {key: outcome.edge} if isinstance(outcome, Trade | RuledOut) and outcome.edge else {}
    if isinstance(outcome, Trade):
        locks.update(outcome, opportunity=opportunity)
        opportunities.record_verdicts(agent, {key: Proposed.AS_TRADE(trade=outcome)}, edges, [key])
    elif not agent.trades.unfinished().filter(opportunity=key).exists():
        opportunities.record_verdicts(agent, {key: str(outcome)}, edges, [])


def _books(agent: Agent, window: Window, markets: Mapping[str, Market]) -> dict[str, Book]:
    if window.books and clock.now() - window.seen_at <= BOOKS_SERVE:
        return venues.broker_of(agent).available(window.books)
    return venues.fresh_books(agent, markets.values())


def _quote(agent: Agent, window: Window, markets: Mapping[str, Market], books: Mapping[str, Book]) -> Quote:
    """Size the watcher's basket to the agent's rules. It is solved again only if something has changed."""
    group = _group(agent, window)
    is_as_solved = books == window.books and set(group.relations) == set(window.basket.relations)
    quote = Quoter(agent).quote(group, markets, books, solved=window.basket if is_as_solved else None)
    if not quote.rule_values.trades_per_cycle:
        raise RuledOut(NotQueued.OUTRANKED(most=0), quote.edge)
    return quote


def _group(agent: Agent, window: Window) -> Group:
    """The markets of the window's proof, with those of its relations that are still trusted."""
    trusted = relations.tradable(agent.feed, [relation.key for relation in window.basket.relations])
    named = {*window.basket.markets, *(market for relation in trusted for market in relation.markets)}
    return Group(tuple(sorted(named)), tuple(trusted))


def _sign(agent: Agent, plan: Plan, markets: Mapping[str, Market]) -> list[SignedOrder]:
    """Sign the first batch. None is signed if the venue objects: the trade's graph then says why."""
    with suppress(BrokerError):
        if not starting.objection(agent, plan, markets, is_buy=True):
            return starting.sign_first(agent, plan, markets)
    return []


def _still_offers(window: Window | None, plan: Plan) -> bool:
    """Whether the window is open and, as far as its books are vouched for, has every leg within its limit."""
    if window is None or window.books is None:
        return window is not None
    return all(
        (book := window.books.get(leg.market))
        and total(size for price, size in book.offers(leg.side) if price <= leg.limit) >= leg.shares
        for leg in plan.legs
    )
