"""Reading positions, keeping their proofs up to date, and ending them."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import ROUND_FLOOR, Decimal

from agents.arbitrage.verifier import worst_payout
from agents.marketdata import catalogue, wording
from agents.markets.market import Market, Outcome
from agents.messages.portfolio import PositionNews
from agents.models import Account, Agent, Holding, Position, Posting, StoredFeed, StoredRelation, Trade
from agents.models.fields import to_json
from agents.money import MILLIONTH, ZERO
from agents.platform import clock, events, locks, venues
from agents.portfolio import ledger, sales, valuation
from agents.relations.relation import Relation


def markets_held(agent: Agent) -> dict[str, Market]:
    return sales.markets_of(Holding.objects.held_by(agent))


def refresh_markets(agent: Agent) -> None:
    """Ask the feed for the held markets, because settled ones leave its catalogue."""
    if unsettled := [market for market in markets_held(agent).values() if market.payouts is None]:
        catalogue.store(agent.feed, venues.feed_of(agent.feed).refresh(unsettled))
    _recheck_proofs_of(agent)


def resolved(agent: Agent, position: Position | None = None) -> set[str]:
    holdings = Holding.objects.held_by(agent).filter(market__settled=True)
    if position:
        holdings = holdings.filter(position=position)
    return set(holdings.values_list("market__venue_id", flat=True))


def shares_of(position: Position | None) -> dict[Outcome, Decimal]:
    return {holding.outcome: holding.shares for holding in sales.holdings_of(position)} if position else {}


def conclude(
    position: Position, cause: Trade | None = None, *, at_least: Decimal = ZERO, traded: bool = True
) -> list[Position]:
    """Realise, prove and value a position after its shares have changed. Call it under the account's lock.

    `at_least` is what the remaining shares are known to pay, given the legs that have resolved.
    Returns the position if this closed it, and otherwise nothing.
    """
    holdings = sales.holdings_of(position)
    over = all(map(sales.is_dust, holdings)) if traded else not holdings
    ledger.realise(position, final=over or position.closed_at is not None)
    closes = over and not position.closed_at
    if closes:
        _close(position)
    if not position.closed_at:
        if _update_proof(position):
            at_least = ZERO
        proved = worst_payout({holding.outcome: holding.shares for holding in holdings}, position.relations)
        guaranteed = max(proved, at_least).quantize(MILLIONTH, ROUND_FLOOR)
        locks.update(position, guaranteed=guaranteed, sale_value=None)
    valuation.restate(position, cause)
    return [position] if closes else []


def recheck_proofs(feed: StoredFeed) -> None:
    """Flag each position that rests on a relation which is no longer trusted, and unflag the others."""
    for agent in feed.agents.order_by("pk"):
        _recheck_proofs_of(agent)


def _recheck_proofs_of(agent: Agent) -> None:
    held = list(agent.positions.open())
    trusted = _trusted_keys(agent.feed_id, (relation for position in held for relation in position.relations))
    for stale in held:
        if any(relation.trusted != (relation.key in trusted) for relation in stale.relations):
            with locks.account(agent):
                recheck_proof(Position.objects.get(pk=stale.pk))


def recheck_proof(position: Position) -> None:
    """Flag or unflag one position. Call it under the account's lock."""
    if not position.closed_at and _update_proof(position):
        locks.update(position, guaranteed=_guarantee(position))
        valuation.restate(position)


def _trusted_keys(feed_id: int, relations: Iterable[Relation]) -> set[str]:
    rows = StoredRelation.objects.trusted().filter(feed=feed_id).values_list("key", flat=True)
    batches = catalogue.batches({relation.key for relation in relations})
    return {key for batch in batches for key in rows.filter(key__in=batch)}


def _update_proof(position: Position) -> bool:
    """Mark each relation of its proof as trusted or not, and say whether that changed anything."""
    before = position.relations
    trusted = _trusted_keys(position.agent.feed_id, before)
    proof = tuple(replace(relation, trusted=relation.key in trusted) for relation in before)
    if proof == before:
        return False
    lost = next((relation for relation in proof if not relation.trusted), None)
    if lost and not position.proof_lost_at:
        message = PositionNews.PROOF_LOST(
            title=position.title, relation=wording.on_feed(position.agent.feed, lost)
        )
        events.record(position.agent, "position.proof_lost", message, level=events.Level.ALARM)
    elif not lost:
        message = PositionNews.PROOF_RESTORED(title=position.title)
        events.record(position.agent, "position.proof_restored", message)
    lost_at = (position.proof_lost_at or clock.now()) if lost else None
    locks.update(position, proof=to_json(proof), proof_lost_at=lost_at)
    return True


def _guarantee(position: Position) -> Decimal:
    """The least that it pays by the trusted relations, leaving out the fills of a trade under way."""
    holdings = {holding.token: holding for holding in position.holdings.select_related("market")}
    held = {holding.outcome: holding.shares for holding in holdings.values()}
    moved = Posting.objects.filter(entry__position=position, account=Account.HELD)
    if trade := valuation.trade_under_way(position):
        for posting in moved.filter(entry__trade=trade):
            held[holdings[posting.asset].outcome] -= posting.amount
    # A leg that has been redeemed still says what the others must pay.
    whole, paid = dict(held), ZERO
    for posting in moved.filter(entry__kind=ledger.Kind.REDEMPTION, amount__lt=0):
        holding = holdings[posting.asset]
        if payouts := holding.market.market.payouts:
            whole[holding.outcome] -= posting.amount
            paid -= posting.amount * payouts[holding.outcome.side.slot]
    relations = position.relations
    least = max(worst_payout(held, relations), worst_payout(whole, relations) - paid)
    return least.quantize(MILLIONTH, ROUND_FLOOR)


def _close(position: Position) -> None:
    locks.update(position, closed_at=clock.now(), guaranteed=ZERO, sale_value=None, warning="")
    lost = position.realised < 0
    code = PositionNews.ENDED_IN_LOSS if lost else PositionNews.ENDED_IN_PROFIT
    message = code(title=position.title, amount=abs(position.realised))
    events.record(
        position.agent, "position.closed", message, level=events.Level.WARNING if lost else events.Level.INFO
    )
