"""The last look before sending: fresh books, judged against the terms that were approved."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from agents.arbitrage.basket import Leg
from agents.desk import clock, locks, venues
from agents.desk.errors import Refused
from agents.desk.leases import Lease
from agents.desk.policy import checks, halting, outages
from agents.desk.policy.rulebook import Decision, Rulebook
from agents.desk.sending import orders
from agents.desk.trading import quotes, sales, statuses
from agents.desk.watching import trust
from agents.errors import DutchbookError
from agents.markets.book import Book
from agents.markets.market import Market
from agents.models import Trade, TradeStatus
from agents.models.fields import to_json
from agents.money import at_least, dollars, total
from agents.relations.groups import Group
from agents.venues.broker import BrokerError
from agents.venues.feed import FeedError

RETRY = timedelta(seconds=2)


def warm_up(trade: Trade) -> None:
    """While a person thinks, get ready to sign. If that fails now, `start` will say why."""
    if trade.kind != Trade.Kind.REDEEM:
        with suppress(DutchbookError):
            venues.broker_of(trade.agent).warm_up([row.market for row in trade.markets.all()])


def start(trade: Trade, lease: Lease) -> Trade | None:
    """Plan the legs and claim the trade, or end it. None if the venue cannot be asked, and it must wait."""
    try:
        plan, reason = _checked_plan(trade)
        status = TradeStatus.FAILED if reason else TradeStatus.EXECUTING
    except (FeedError, BrokerError) as error:
        Trade.objects.filter(pk=trade.pk, status=TradeStatus.APPROVED).update(status_reason=str(error))
        statuses.look_again(trade, RETRY)
        return None
    except Refused as refusal:
        status, reason, plan = TradeStatus.EXPIRED, str(refusal), []
    with locks.trade(trade) as trade:
        lease.renew()
        if trade.status == TradeStatus.APPROVED:
            if halt := halting.why_not_opening(trade.agent) if trade.is_opening else halting.stops(trade):
                status, reason = TradeStatus.CANCELED, halt
            if status == TradeStatus.EXECUTING:
                statuses.move(trade, status, plan=to_json(plan), started_at=clock.now())
            else:
                statuses.move(trade, status, reason)
    return trade


def _checked_plan(trade: Trade) -> tuple[list[Leg], str]:
    """The legs in the order that they go, and what the venue would have against any of them."""
    if not trade.is_opening and not trade.sale:
        return [], ""
    if not trade.is_opening and (outage := outages.describe(trade.agent)):
        raise BrokerError(outage)
    broker = venues.broker_of(trade.agent)
    markets = {row.venue_id: row.market for row in trade.markets.all()}
    # Before the books are read, so that they do not age meanwhile.
    broker.warm_up(markets.values())
    plan = _plan_opening(trade, markets) if trade.is_opening else _plan_sale(trade, markets)
    requests = [orders.request_for(markets[leg.market], leg, is_buy=trade.is_opening) for leg in plan]
    return plan, broker.objection(requests)


def _plan_sale(trade: Trade, markets: Mapping[str, Market]) -> list[Leg]:
    if not trade.position or (trade.kind == Trade.Kind.ROLL and sales.price_roll(trade.position) is None):
        return []
    approved = {leg.outcome for leg in trade.sale_legs}
    holdings = [held for held in sales.holdings_of(trade.position) if held.outcome in approved]
    books = venues.fresh_books(trade.agent, markets.values())
    sale = sales.price(holdings, books)
    if sale.proceeds < trade.min_proceeds:
        raise Refused(
            f"It would now bring {dollars(sale.proceeds)}, not the {at_least(trade.min_proceeds)} approved."
        )
    if sale.at_limits + trade.repair_allowance < trade.min_proceeds:
        raise Refused(f"The books have thinned: its orders could now bring only {at_least(sale.at_limits)}.")
    return _riskiest_first(sale.legs, markets, books, is_buy=False)


def _plan_opening(trade: Trade, markets: Mapping[str, Market]) -> list[Leg]:
    agent, quoted = trade.agent, trade.basket
    books = venues.fresh_books(agent, markets.values())
    if obstacle := trust.why_untrusted(agent.feed, quoted.relations) or _why_unsafe(trade, markets, books):
        raise Refused(obstacle)
    linked = {market for relation in quoted.relations for market in relation.markets}
    group = Group(tuple(sorted(linked | markets.keys())), quoted.relations)
    approved = quotes.only(books, [leg.outcome for leg in quoted.legs])
    basket = quotes.signed_basket(group, markets, approved, trade.max_cost)
    if basket is None or basket.worst_case_profit < trade.min_profit:
        now = f"only {at_least(basket.worst_case_profit)}" if basket else "nothing"
        raise Refused(
            f"Prices moved: {now} is sure now, and at least {at_least(trade.min_profit)} was approved."
        )
    if basket.loses_if_cancelled and not quoted.loses_if_cancelled:
        raise Refused("Prices moved: it would now lose money if the event is cancelled.")
    return _riskiest_first(basket.legs, markets, books, is_buy=True)


def _why_unsafe(trade: Trade, markets: Mapping[str, Market], books: Mapping[str, Book]) -> str:
    terms = Rulebook(trade.agent).terms(markets.values())
    if trade.source == Trade.Source.AGENT and terms.decision in (Decision.WATCH, Decision.NEVER):
        return f"The rule for its markets now says {terms.decision}."
    now = venues.feed_of(trade.agent.feed).now()
    reasons = (checks.why_unsafe(market, books.get(key), terms, now) for key, market in markets.items())
    return next(filter(None, reasons), "")


def _riskiest_first(
    legs: Iterable[Leg], markets: Mapping[str, Market], books: Mapping[str, Book], *, is_buy: bool
) -> list[Leg]:
    """The leg that needs most of the depth within its limit goes first: if it fails, nothing is held."""

    def cover(leg: Leg) -> tuple[Decimal, Decimal]:
        book = books[leg.market]
        if is_buy:
            depth = total(size for price, size in book.offers(leg.side) if price <= leg.limit)
        else:
            depth = total(size for price, size in book.demand(leg.side) if price >= leg.limit)
        return depth / leg.shares, markets[leg.market].liquidity

    return sorted(legs, key=cover)
