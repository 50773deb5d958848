"""One cycle's thinking: what the agent should hold, against what it does hold."""

from dataclasses import dataclass, field

from agents.arbitrage.edge import Edge
from agents.errors import DutchbookError, Refused
from agents.execution import queue
from agents.execution.queue import Origin
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, opportunities, relations
from agents.markets.book import Book
from agents.markets.market import Market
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

    def pass_over(self, spell: Opportunity, refusal: DutchbookError) -> None:
        self.reasons[spell.pk] = str(refusal)
        if isinstance(refusal, RuledOut):
            self.edges[spell.pk] = refusal.edge


def observe(agent: Agent, *, only_news: bool = False) -> Cycle:
    """Read the opportunities, the holdings and the fresh books of both. A failed read raises FeedError.

    The news is the opportunities that the agent has not weighed yet, with any holdings in their markets.
    """
    found = agent.feed.opportunities.current().defer("best").order_by("pk")
    spells = list(found.exclude(verdicts__agent=agent) if only_news else found)
    market_ids = [key for spell in spells for key in spell.market_ids]
    held = agent.positions.open().with_holdings()
    if only_news:
        held = held.filter(holdings__market__venue_id__in=market_ids).distinct()
    keys = {key for spell in spells for key in spell.relation_keys}
    trusted = {relation.key: relation for relation in relations.tradable(agent.feed, keys)}
    cycle = Cycle(agent, positions=list(held))
    for spell in spells:
        ties = tuple(trusted[key] for key in spell.relation_keys if key in trusted)
        cycle.groups[spell] = Group(tuple(spell.market_ids), ties)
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
    for spell, group in cycle.groups.items():
        try:
            if blocked:
                raise Refused(blocked)
            cycle.wanted[spell] = quoter.quote(group, cycle.markets, cycle.books)
        except DutchbookError as refusal:
            cycle.pass_over(spell, refusal)


def rank(cycle: Cycle) -> None:
    """The greatest net edge comes first."""
    cycle.wanted = dict(sorted(cycle.wanted.items(), key=lambda item: -item[1].edge.net))


def review_holdings(cycle: Cycle) -> None:
    """Queue a close or a roll for each position that calls for one."""
    agent = cycle.agent
    # A new position need not wait for the next sync to show what it would sell for.
    unpriced = (each for each in cycle.positions if each.sale_value is None or each.proof_lost_at)
    valuation.revalue(unpriced, cycle.books)
    if not cycle.positions or halts.why_halted(agent) or not agent.is_running:
        return
    rules, held_up = Rulebook(agent), pauses.cooling_down(agent, Trade.Purpose.SELL) | pauses.busy(agent)
    for position in cycle.positions:
        markets = sales.markets_of(position.holdings.all())
        if markets and not markets.keys() & held_up.keys():
            try:
                if trade := closing.review(position, cycle.books, rules):
                    cycle.queued.append(trade)
            except Refused:
                continue  # It cannot be sold now. The next cycle looks again.


def propose(cycle: Cycle) -> None:
    """Queue the best few, and keep the reason for every opportunity that is left."""
    agent, opened = cycle.agent, list[Trade]()
    for spell, quote in cycle.wanted.items():
        try:
            if len(opened) >= quote.terms.trades_per_cycle:
                most = quote.terms.trades_per_cycle
                raise RuledOut(f"A cycle proposes at most {most}, and others rank higher.", quote.edge)
            if any(trade.status == TradeStatus.APPROVED for trade in opened):
                # Those have reserved cash since this was sized.
                quote = Quoter(agent).quote(cycle.groups[spell], cycle.markets, cycle.books)
            reason = f"Its prices are out of line, and the decision basis is {quote.terms.decision}."
            opened.append(queue.opening(agent, quote, Origin(reason, opportunity=spell)))
            cycle.reasons[spell.pk], cycle.edges[spell.pk] = f"Proposed as {opened[-1]}.", quote.edge
        except DutchbookError as refusal:
            cycle.pass_over(spell, refusal)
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
    held_up = pauses.cooling_down(agent, Trade.Purpose.REDEEM) | pauses.busy(agent)
    due = positions.resolved(agent) - held_up.keys()
    due -= converting.given_up(agent, Operation.Kind.REDEEM)
    return queue.redemption(agent, due, Origin("These markets have resolved.")) if due else None


def free_cash(cycle: Cycle) -> None:
    """Queue a merge or a conversion for each position that allows one."""
    cycle.queued += converting.propose(cycle.agent, cycle.positions)
