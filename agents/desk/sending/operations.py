"""A live redeem trade's transactions, one at a time: committed, sent once, and booked on the chain's word."""

from collections.abc import Collection
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from agents.desk import clock, locks, venues
from agents.desk.accounting import ledger, payouts, positions
from agents.desk.accounting.ledger import Move
from agents.desk.errors import Refused
from agents.desk.leases import Lease
from agents.desk.live import freeing, tracking, wallet_requests
from agents.desk.policy import halting
from agents.desk.watching import catalogue
from agents.markets.market import Side
from agents.models import Account, Agent, Holding, LedgerEntry, Operation, Position, StoredMarket, Trade
from agents.models.fields import to_json
from agents.money import ZERO
from agents.venues.broker import BrokerError
from agents.venues.polymarket.transactions import Busy, NotSent, Progress

if TYPE_CHECKING:
    from agents.venues.polymarket.exits import Exit

Status = Operation.Status


def carry_on(trade: Trade, lease: Lease) -> bool:
    """Go as far as the chain allows now. False while a transaction is under way."""
    while True:
        lease.renew()
        if under_way := trade.operations.filter(status=Status.UNKNOWN).first():
            if not _settle(under_way, lease):
                return False
        elif not (_free_cash(trade, trade.position, lease) if trade.position else _redeem(trade, lease)):
            break
    if trade.operations.filter(status=Status.BOOKED).exists():
        with locks.account(trade.agent) as agent:
            wallet_requests.check_key(agent.wallet_address, agent)
    return True


def _redeem(trade: Trade, lease: Lease) -> bool:
    """Take one step. False when none is left."""
    from agents.venues.polymarket import exits

    agent, unpaid = trade.agent, []
    for row in trade.markets.exclude(venue_id__in=_failed(trade)).order_by("pk"):
        lease.renew()
        if not (own := payouts.own_shares(agent, row.market)):
            continue
        rates = venues.broker_of(agent).payouts(row.market)
        if rates is None:
            unpaid.append(f'The venue has not yet paid out "{row.question}".')
            continue
        gaps = _gaps(agent, row.market.tokens)
        if not _book_redeemed(trade, row, gaps, lease):
            refusal = _disagreement(gaps) or _why_not_whole_balance(agent, row)
            _start(trade, row, exits.redemption(row.market, own, rates), refusal, lease)
        return True
    if unpaid:
        raise Refused(" ".join(unpaid))
    return False


def _free_cash(trade: Trade, position: Position, lease: Lease) -> bool:
    from agents.venues.polymarket import exits

    chance = None if _failed(trade) else freeing.next_step(trade.agent, position)
    if chance is None:
        return False
    rows = catalogue.rows(trade.agent.feed, chance.markets)
    row, markets = rows[chance.markets[0]], [rows[key].market for key in chance.markets]
    if chance.is_merge:
        plan = exits.merger(row.market, chance.shares)
    else:
        plan = exits.conversion(venues.wallet_of(trade.agent).chain, markets, chance.shares)
    _start(trade, row, plan, _disagreement(_gaps(trade.agent, plan.shares)) or plan.obstacle, lease)
    return True


def _start(trade: Trade, row: StoredMarket, plan: "Exit", refusal: str, lease: Lease) -> None:
    signer = venues.signer_at(trade.agent.wallet_address)
    with locks.trade(trade) as trade:
        lease.renew()
        if halt := halting.stops(trade):
            raise Refused(halt)
        operation = trade.operations.create(
            market=row, kind=plan.kind, shares=to_json(plan.shares), cash=plan.cash, created_at=clock.now()
        )
        if refusal:
            _fail(operation, refusal)
            return
    try:
        locks.update(operation, reference=signer.send([plan.call], f"{trade}: {plan.kind}"))
    except Busy:
        # Nothing was sent, and it is no failure that counts against the market.
        operation.delete()
        raise
    except NotSent as error:
        _fail(operation, str(error))
    except BrokerError as error:
        locks.update(operation, status_reason=str(error))


def _settle(operation: Operation, lease: Lease) -> bool:
    """Book or fail the operation. False while its transaction is under way."""
    address, book = operation.trade.agent.wallet_address, partial(_book_if_shown, operation, lease)
    try:
        return tracking.follow(address, operation.reference, operation.created_at, book)
    except tracking.TransactionFailed as failure:
        _fail(operation, f"{failure} {operation.status_reason}".strip())
        return True


def _book_if_shown(operation: Operation, lease: Lease, progress: Progress) -> bool:
    """Go by the balances: a relayed transaction can succeed while the call inside it fails."""
    trade = operation.trade
    gaps = _gaps(trade.agent, operation.shares)
    if operation.kind == Operation.Kind.REDEEM:
        return _book_redeemed(trade, operation.market, gaps, lease, operation, progress.transaction)
    if gaps == operation.changes:
        _book_exchange(operation, progress.transaction, lease)
    return gaps == operation.changes


def _book_redeemed(
    trade: Trade,
    row: StoredMarket,
    gaps: dict[str, Decimal],
    lease: Lease,
    operation: Operation | None = None,
    transaction: str = "",
) -> bool:
    """Book the shares that have gone, whether the desk or the venue redeemed them."""
    if found := payouts.find_redeemed(trade.agent, row.market, gaps):
        with locks.trade(trade) as trade:
            lease.renew()
            for each in found:
                payouts.book_redeemed(trade.agent, each, trade=trade, transaction=transaction)
            if operation:
                locks.update(operation, status=Status.BOOKED, status_reason="")
    return bool(found)


def _book_exchange(operation: Operation, transaction: str, lease: Lease) -> None:
    """A merge or a conversion. YES shares of markets that the desk does not know become external."""
    with locks.trade(operation.trade) as trade:
        lease.renew()
        position = Position.objects.get(trades=trade)
        siblings = trade.agent.feed.markets.filter(event_id=operation.market.event_id)
        known = {row.market.token(Side.YES): row for row in siblings}
        moves = [Move(Account.INVESTED, Account.FREE, operation.cash)]
        for token, shares in operation.changes.items():
            if shares > 0 and token in known:
                defaults = {"market": known[token], "side": Side.YES}
                Holding.objects.get_or_create(position=position, token=token, defaults=defaults)
            account = Account.HELD if shares < 0 or token in known else Account.EXTERNAL
            moves.append(Move(Account.VENUE, account, shares, token))
        kind, memo = LedgerEntry.Kind.REDEMPTION, str(operation)
        ledger.post(
            trade.agent, kind, moves, trade=trade, position=position, memo=memo, transaction=transaction
        )
        positions.conclude(position, trade, at_least=position.guaranteed - operation.cash)
        locks.update(operation, status=Status.BOOKED, status_reason="")


def _gaps(agent: Agent, tokens: Collection[str]) -> dict[str, Decimal]:
    found, expected = venues.broker_of(agent).balances(tokens), ledger.at_the_venue(agent)
    return {token: found[token] - expected.get(token, ZERO) for token in tokens}


def _disagreement(gaps: dict[str, Decimal]) -> str:
    return "The wallet and the ledger disagree about these shares. Book that first." * any(gaps.values())


def _why_not_whole_balance(agent: Agent, row: StoredMarket) -> str:
    external = agent.balances.filter(account=Account.EXTERNAL, asset__in=row.market.tokens, amount__gt=0)
    if row.market.version == "v1" and external.exists():
        return (
            "It would also redeem shares that the desk did not buy. "
            "Redeem this market on Polymarket, and the desk will book its own part."
        )
    return ""


def _failed(trade: Trade) -> set[str]:
    return set(trade.operations.filter(status=Status.FAILED).values_list("market__venue_id", flat=True))


def _fail(operation: Operation, reason: str) -> None:
    failed = Operation.objects.filter(pk=operation.pk, status=Status.UNKNOWN)
    failed.update(status=Status.FAILED, status_reason=f"{operation} failed. {reason}")
