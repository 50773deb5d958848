"""From a window that the watcher has seen to a basket's first orders, in one commit.

It quotes, queues, approves and starts a trade through the functions that a cycle and the trade's graph use.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet

from agents import messages
from agents.errors import DutchbookError, Refused
from agents.execution import queue, starting, statuses
from agents.execution.queue import Origin
from agents.execution.repricing import Plan
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, opportunities, relations
from agents.marketdata.handover import Window
from agents.markets.book import Book
from agents.markets.market import Market
from agents.messages.risk import Paused
from agents.messages.strategy import Sizing
from agents.messages.trades import NotQueued, Proposed
from agents.models import Agent, Opportunity, Order, StoredMarket, Trade, TradeStatus
from agents.money import total
from agents.platform import clock, locks, venues
from agents.platform.leases import Lease
from agents.relations.groups import Group
from agents.relations.relation import Relation
from agents.risk import halts, pauses, reviews
from agents.risk.net_edge import RuledOut
from agents.risk.rulebook import Rulebook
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


def agents_in_auto() -> QuerySet[Agent]:
    """The agents that trade windows with no person."""
    return Agent.objects.scheduled().filter(mode=Agent.Mode.AUTO).select_related("feed")


def open_window(
    agent: Agent,
    window: Window,
    *,
    newest: Callable[[], Window | None],
    turn: AbstractContextManager[object],
    warm: Quoter | None = None,
) -> Opened:
    """Queue a trade for the window and, if it needs no person, commit it with its first signed orders.

    `newest` gives the window as it is now. Baskets that share a `turn` are sized one after another. A `warm`
    quoter spares the sizing its queries, as all that binds is checked again under the account's lock.
    Raises Refused, with the reason, if there is no trade.
    """
    rows = catalogue.rows(agent.feed, window.basket.markets)
    markets = {key: row.market for key, row in rows.items()}
    venues.broker_of(agent).warm_up(markets.values())
    books = _books(agent, window, markets)
    with turn:
        if warm:
            quote = None
            try:
                quote = _quote(warm, window, window.basket.relations, markets, books)
                return _commit(warm, quote, window, rows, newest)
            except Refused as refusal:
                if isinstance(refusal, Overtaken) or not (quote or _may_have_passed(refusal)):
                    raise
            agent = Agent.objects.select_related("feed").get(pk=agent.pk)
        if blocked := halts.why_not_opening(agent):
            raise Refused(blocked)
        trusted = relations.tradable(agent.feed, [relation.key for relation in window.basket.relations])
        quoter = Quoter(agent)
        return _commit(quoter, _quote(quoter, window, trusted, markets, books), window, rows, newest)


def record_outcome(agent: Agent, opportunity: Opportunity, outcome: Trade | DutchbookError) -> None:
    """Keep with an opportunity the trade that came of it, or why none did."""
    key = opportunity.pk
    edges = {key: outcome.edge} if isinstance(outcome, Trade | RuledOut) and outcome.edge else {}
    if isinstance(outcome, Trade):
        locks.update(outcome, opportunity=opportunity)
        opportunities.record_verdicts(agent, {key: Proposed.AS_TRADE(trade=outcome)}, edges, [key])
    elif not agent.trades.unfinished().filter(opportunity=key).exists():
        opportunities.record_verdicts(agent, {key: str(outcome)}, edges, [])


def _may_have_passed(refusal: Refused) -> bool:
    """Whether it rests on cash or markets that another trade held, and may have let go since."""
    return any(messages.has(str(refusal), code) for code in (Sizing.NOTHING_FITS, Paused.BUSY))


def _books(agent: Agent, window: Window, markets: Mapping[str, Market]) -> dict[str, Book]:
    if window.books and clock.now() - window.seen_at <= BOOKS_SERVE:
        return venues.broker_of(agent).available(window.books)
    return venues.fresh_books(agent, markets.values())


def _quote(
    quoter: Quoter,
    window: Window,
    trusted: Sequence[Relation],
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
) -> Quote:
    """Size the watcher's basket to the agent's rules. It is solved again only if something has changed."""
    named = {*markets, *(market for relation in trusted for market in relation.markets)}
    is_as_solved = books == window.books and set(trusted) == set(window.basket.relations)
    group = Group(tuple(sorted(named)), tuple(trusted))
    quote = quoter.quote(group, markets, books, solved=window.basket if is_as_solved else None)
    if not quote.rule_values.trades_per_cycle:
        raise RuledOut(NotQueued.OUTRANKED(most=0), quote.edge)
    return quote


def _commit(
    quoter: Quoter,
    quote: Quote,
    window: Window,
    rows: Mapping[str, StoredMarket],
    newest: Callable[[], Window | None],
) -> Opened:
    origin = Origin(Proposed.MISPRICED(decision=quote.rule_values.decision), seen_at=window.seen_at)
    needed_reviews = reviews.before_opening(quoter.agent.feed, quote.basket.relations, may_wait=False)
    plan = Plan(quote.basket.legs, batching=quote.batching)
    signed = _sign(quoter.agent, plan, {market.id: market for market in quote.markets})
    with locks.account(quoter.agent) as agent:
        rules = Rulebook(agent)
        if not _is_as_quoted(agent, rules, quoter, quote):
            raise Refused(NotQueued.AGENT_CHANGED())
        used = [rows[key] for key in quote.basket.markets]
        opened = Opened(trade := queue.add_opening(agent, quote, origin, used, needed_reviews, rules))
        if signed and trade.status == TradeStatus.APPROVED:
            batch = starting.begin(trade, plan, signed)
            opened = Opened(trade, statuses.claim(trade), tuple(batch))
        # News that moves two related books comes in two frames, and the first alone looks like a window.
        if not _still_offers(newest(), plan):
            raise Overtaken(NotQueued.WINDOW_CLOSED())
    return opened


def _is_as_quoted(agent: Agent, rules: Rulebook, quoter: Quoter, quote: Quote) -> bool:
    """Whether the agent's mode, rules and pauses are still those that the quote was made on."""
    paused = pauses.against_opening(agent, by_person=False)
    return (
        agent.mode == Agent.Mode.AUTO
        and agent.next_cycle_at is not None
        and agent.converts == quoter.agent.converts
        and not any(market.id in paused for market in quote.markets)
        and all(rules.in_force([market]) == quoter.rules.in_force([market]) for market in quote.markets)
    )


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
