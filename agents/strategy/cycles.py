"""The steps of an agent's cycle: read the opportunities, size and rank baskets, and queue trades."""

from dataclasses import dataclass, field

from agents.arbitrage.edge import Edge
from agents.errors import DutchbookError, Refused
from agents.execution import queue
from agents.execution.queue import Origin
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, opportunities, relations
from agents.markets.book import Book
from agents.markets.market import Market
from agents.messages.trades import NotQueued, Proposed
from agents.models import Agent, Operation, Opportunity, Position, Trade, TradeStatus
from agents.platform import venues
from agents.portfolio import positions, sales, valuation
from agents.relations.groups import Group
from agents.risk import halts, pauses
from agents.risk.net_edge import RuledOut
from agents.risk.rulebook import Rulebook
from agents.strategy import closing, converting, waiting
from agents.strategy.quotes import Quoter


@dataclass
class Cycle:
    """What a cycle has read and worked out so far. It lives in memory, and never in a checkpoint."""

    agent: Agent
    groups: dict[Opportunity, Group] = field(default_factory=dict)
    positions: list[Position] = field(default_factory=list)
    markets: dict[str, Market] = field(default_factory=dict)
    books: dict[str, Book] = field(default_factory=dict)
    wanted: dict[Opportunity, Quote] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)
    edges: dict[int, Edge] = field(default_factory=dict)
    queued: list[Trade] = field(default_factory=list)

    def skip(self, opportunity: Opportunity, refusal: DutchbookError) -> None:
        self.reasons[opportunity.pk] = str(refusal)
        if isinstance(refusal, RuledOut):
            self.edges[opportunity.pk] = refusal.edge


def observe(agent: Agent, *, only_new: bool = False) -> Cycle:
    """Read the opportunities, the holdings and the fresh books of both. A failed read raises FeedError.

    `only_new` reads just the opportunities that the agent has not weighed yet, and holdings in their markets.
    """
    found = agent.feed.opportunities.current().defer("best").order_by("pk")
    current = list(found.exclude(verdicts__agent=agent) if only_new else found)
    market_ids = [key for opportunity in current for key in opportunity.market_ids]
    held = agent.positions.open().with_holdings()
    if only_new:
        held = held.filter(holdings__market__venue_id__in=market_ids).distinct()
    keys = {key for opportunity in current for key in opportunity.relation_keys}
    trusted = {relation.key: relation for relation in relations.tradable(agent.feed, keys)}
    cycle = Cycle(agent, positions=list(held))
    for opportunity in current:
        links = tuple(trusted[key] for key in opportunity.relation_keys if key in trusted)
        cycle.groups[opportunity] = Group(tuple(opportunity.market_ids), links)
    cycle.markets = catalogue.markets(agent.feed, market_ids)
    for position in cycle.positions:
        cycle.markets |= sales.markets_of(position.holdings.all())
    cycle.books = venues.fresh_books(agent, (market for market in cycle.markets.values() if market.tradable))
    return cycle


def solve(cycle: Cycle, rules: Rulebook | None = None) -> None:
    """Size a basket for each opportunity, or note why there is none."""
    if not cycle.groups:
        return
    blocked, quoter = halts.why_not_opening(cycle.agent), Quoter(cycle.agent, rules=rules)
    for opportunity, group in cycle.groups.items():
        try:
            if blocked:
                raise Refused(blocked)
            cycle.wanted[opportunity] = quoter.quote(group, cycle.markets, cycle.books)
        except DutchbookError as refusal:
            cycle.skip(opportunity, refusal)


def rank(cycle: Cycle) -> None:
    """Sort the wanted baskets by net edge, greatest first."""
    cycle.wanted = dict(sorted(cycle.wanted.items(), key=lambda item: -item[1].edge.net))


def review_holdings(cycle: Cycle) -> None:
    """Queue a close or a roll for each position that calls for one."""
    agent = cycle.agent
    # A new position need not wait for the next sync to show what it would sell for.
    unpriced = (each for each in cycle.positions if each.sale_value is None or each.proof_lost_at)
    valuation.revalue(unpriced, cycle.books)
    if not cycle.positions or halts.why_halted(agent) or not agent.is_running:
        return
    rules, blocked = Rulebook(agent), pauses.cooling_down(agent, Trade.Purpose.SELL) | pauses.busy(agent)
    for position in cycle.positions:
        markets = sales.markets_of(position.holdings.all())
        if markets and not markets.keys() & blocked.keys():
            try:
                if trade := closing.propose(position, cycle.books, rules):
                    cycle.queued.append(trade)
            except Refused:
                continue  # It cannot be sold now. The next cycle looks again.


def propose(cycle: Cycle) -> None:
    """Queue all that need no person and the best few that do, and keep the reason for each that is left."""
    agent, opened = cycle.agent, list[Trade]()
    for opportunity, quote in cycle.wanted.items():
        try:
            most, asked = quote.rule_values.trades_per_cycle, sum(not trade.decided_at for trade in opened)
            outranked = NotQueued.OUTRANKED(most=most) if asked >= most else ""
            if outranked and not (most and agent.mode == Agent.Mode.AUTO):
                raise RuledOut(outranked, quote.edge)
            if any(trade.status == TradeStatus.APPROVED for trade in opened):
                # Those have reserved cash since this was sized.
                quote = Quoter(agent).quote(cycle.groups[opportunity], cycle.markets, cycle.books)
            reason = Proposed.MISPRICED(decision=quote.rule_values.decision)
            origin = Origin(
                reason, opportunity=opportunity, seen_at=opportunity.first_seen_at, why_not_ask=outranked
            )
            proposal = queue.opening(agent, quote, origin)
            opened.append(proposal)
            cycle.reasons[opportunity.pk], cycle.edges[opportunity.pk] = (
                Proposed.AS_TRADE(trade=proposal),
                quote.edge,
            )
        except DutchbookError as refusal:
            cycle.skip(opportunity, refusal)
    cycle.queued += opened
    if cycle.reasons:
        proposed = (trade.opportunity_id for trade in opened if trade.opportunity_id)
        opportunities.record_verdicts(agent, cycle.reasons, cycle.edges, proposed)


def redeem_resolved(agent: Agent) -> Trade | None:
    if agent.mode == Agent.Mode.MANUAL or halts.why_halted(agent):
        return None
    if not agent.sync_positions:
        positions.refresh_markets(agent)
    waiting.expire_resolved(agent)
    blocked = pauses.cooling_down(agent, Trade.Purpose.REDEEM) | pauses.busy(agent)
    due = positions.resolved(agent) - blocked.keys()
    due -= converting.given_up(agent, Operation.Kind.REDEEM)
    return queue.redemption(agent, due, Origin(Proposed.RESOLVED())) if due else None


def propose_conversions(cycle: Cycle) -> None:
    """Queue a merge or a conversion for each position that allows one."""
    cycle.queued += converting.propose(cycle.agent, cycle.positions)
