"""A redeem trade's transactions, one at a time: committed, sent once, and booked by the venue's balances."""

from collections.abc import Collection
from decimal import Decimal
from functools import partial

from agents import messages
from agents.errors import Refused
from agents.execution.wallet import tracking, wallet_requests
from agents.marketdata import catalogue
from agents.markets.market import Side
from agents.messages.orders import Redeeming
from agents.models import Account, Agent, Holding, LedgerEntry, Operation, Position, StoredMarket, Trade
from agents.models.fields import to_json
from agents.money import ZERO
from agents.platform import clock, locks, venues
from agents.platform.leases import Lease
from agents.portfolio import conversions, ledger, payouts, positions
from agents.portfolio.ledger import Move
from agents.risk import halts, pauses
from agents.venues.broker import BrokerError
from agents.venues.exits import Exit, Exits
from agents.venues.paper import PaperBroker
from agents.venues.polymarket.transactions import Busy, NotSent, Progress

Status = Operation.Status


def advance(trade: Trade, lease: Lease) -> bool:
    """Send and book operations until none is left. False while a transaction is under way."""
    while True:
        lease.renew()
        if under_way := trade.operations.filter(status=Status.UNKNOWN).first():
            if not _settle(under_way, lease):
                return False
        elif not (
            _merge_or_convert(trade, trade.position, lease) if trade.position else _redeem(trade, lease)
        ):
            break
    if trade.agent.is_live and trade.operations.filter(status=Status.BOOKED).exists():
        with locks.account(trade.agent) as agent:
            wallet_requests.check_key(agent.wallet_address, agent)
    return True


def _redeem(trade: Trade, lease: Lease) -> bool:
    """Redeem one market. False when none is left."""
    agent, unpaid = trade.agent, []
    for row in trade.markets.exclude(venue_id__in=_failed(trade)).order_by("pk"):
        lease.renew()
        if not (own := payouts.own_shares(agent, row.market)):
            continue
        rates = venues.broker_of(agent).payouts(row.market)
        if rates is None:
            unpaid.append(Redeeming.NOT_PAID_OUT(question=row.question))
            continue
        gaps = _gaps(agent, row.market.tokens)
        if not _book_redeemed(trade, row, gaps, lease):
            refusal = _disagreement(gaps) or _why_not_whole_balance(agent, row)
            _start(trade, row, _exits(agent).redemption(row.market, own, rates), refusal, lease)
        return True
    if unpaid:
        raise Refused(messages.join(*unpaid))
    return False


def _merge_or_convert(trade: Trade, position: Position, lease: Lease) -> bool:
    """Make one merge or conversion. False when none is left."""
    agent = trade.agent
    step = None if _failed(trade) else conversions.next_step(agent, position)
    if step is None:
        return False
    rows = catalogue.rows(agent.feed, step.markets)
    row, markets = rows[step.markets[0]], [rows[key].market for key in step.markets]
    if step.is_merge:
        plan = _exits(agent).merger(row.market, step.shares)
    else:
        event = agent.feed.markets.filter(event_id=row.event_id, settled=False).order_by("pk")
        rivals = (each.market for each in event if each.venue_id not in rows)
        others = [market for market in rivals if market.neg_risk_group == row.market.neg_risk_group]
        plan = _exits(agent).conversion(markets, others, step.shares)
    _start(trade, row, plan, _disagreement(_gaps(agent, plan.shares)) or plan.obstacle, lease)
    return True


def _exits(agent: Agent) -> Exits:
    if not agent.is_live:
        return Exits()
    from agents.venues.polymarket.exits import ChainExits

    return ChainExits(venues.wallet_of(agent).chain)


def _start(trade: Trade, row: StoredMarket, plan: Exit, refusal: str, lease: Lease) -> None:
    signer = venues.signer_at(trade.agent.wallet_address) if trade.agent.is_live else None
    with locks.trade(trade) as trade:
        lease.renew()
        if halt := halts.stops(trade):
            raise Refused(halt)
        operation = trade.operations.create(
            market=row, kind=plan.kind, shares=to_json(plan.shares), cash=plan.cash, created_at=clock.now()
        )
        if refusal:
            _fail(operation, refusal)
            return
        if signer is None:
            # The paper venue is in this database, so one commit can hold the row and its effect.
            PaperBroker(trade.agent, venues.feed_of(trade.agent.feed)).carry_out(plan)
            if not _book_if_shown(operation, lease, Progress()):
                raise Refused(Redeeming.PAPER_MISMATCH(operation=operation))
            return
    try:
        locks.update(operation, reference=signer.send(list(plan.calls), f"{trade}: {plan.kind}"))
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
        _fail(operation, messages.join(str(failure), operation.status_reason))
        return True


def _book_if_shown(operation: Operation, lease: Lease, progress: Progress) -> bool:
    """Book the operation if the balances show it. A relayed transaction can succeed while its call fails."""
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
                pauses.after_closing(
                    payouts.book_redeemed(trade.agent, each, trade=trade, transaction=transaction)
                )
            if operation:
                locks.update(operation, status=Status.BOOKED, status_reason="")
    return bool(found)


def _book_exchange(operation: Operation, transaction: str, lease: Lease) -> None:
    """Book a merge or a conversion. YES shares of markets that the desk does not know become external."""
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
        kind, memo = LedgerEntry.Kind.REDEMPTION, messages.in_english(str(operation))
        ledger.post(
            trade.agent, kind, moves, trade=trade, position=position, memo=memo, transaction=transaction
        )
        pauses.after_closing(
            positions.conclude(position, trade, at_least=position.guaranteed - operation.cash)
        )
        locks.update(operation, status=Status.BOOKED, status_reason="")


def _gaps(agent: Agent, tokens: Collection[str]) -> dict[str, Decimal]:
    found, expected = venues.broker_of(agent).balances(tokens), ledger.at_the_venue(agent)
    return {token: found.get(token, ZERO) - expected.get(token, ZERO) for token in tokens}


def _disagreement(gaps: dict[str, Decimal]) -> str:
    return Redeeming.DIFFERENCE() if any(gaps.values()) else ""


def _why_not_whole_balance(agent: Agent, row: StoredMarket) -> str:
    external = agent.balances.filter(account=Account.EXTERNAL, asset__in=row.market.tokens, amount__gt=0)
    if row.market.version == "v1" and external.exists():
        return Redeeming.EXTERNAL_SHARES()
    return ""


def _failed(trade: Trade) -> set[str]:
    return set(trade.operations.failed().values_list("market__venue_id", flat=True))


def _fail(operation: Operation, reason: str) -> None:
    failed = Operation.objects.filter(pk=operation.pk, status=Status.UNKNOWN)
    failed.update(status=Status.FAILED, status_reason=Redeeming.FAILED(operation=operation, reason=reason))
