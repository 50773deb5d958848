"""Reads a finished replay's result from its database: the totals, each trade and each miss."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise

from agents.backtest.results import LegResult, Miss, Result, Sample, TradeResult, Trial
from agents.messages.backtests import Missed
from agents.models import Agent, Opportunity, Trade, TradeStatus
from agents.money import CENT, ZERO, total
from agents.portfolio import metrics
from agents.risk import halts
from agents.venues.replay import ReplayFeed

TICK = timedelta(milliseconds=1)


def of(trial: Trial, agent: Agent, sampled: Sequence[Sample], feed: ReplayFeed) -> Result:
    samples = (*sampled, sampled[-1]._replace(at=feed.now()))
    first, last = samples[0], samples[-1]
    # By the tape's own end, which is the same for every trial.
    holdout_at = first.at + (feed.frame_at - first.at) * (1 - float(trial.holdout) / 100)
    before = [each for each in samples if each.at <= holdout_at][-1] if trial.holdout else last
    rows = agent.trades.order_by("pk").prefetch_related("markets", "orders__market", "orders__fills")
    trades = tuple(map(_trade, rows))
    openings = [trade.status for trade in trades if trade.kind == Trade.Kind.OPEN]
    area = total(a.locked * ((b.at - a.at) // TICK) for a, b in pairwise(samples))
    return Result(
        label=trial.label,
        delay_seconds=trial.delay.total_seconds(),
        started_at=first.at,
        ended_at=last.at,
        profit=last.profit,
        tuning_profit=before.profit,
        holdout_profit=last.profit - before.profit,
        holdout_at=holdout_at,
        realised_profit=metrics.of(agent).realised_profit,
        fees=total(leg.fee for trade in trades for leg in trade.legs),
        peak_locked=max(sample.locked for sample in samples),
        average_locked=(area / max((last.at - first.at) // TICK, 1)).quantize(CENT),
        opportunities=agent.feed.opportunities.count(),
        proposed=len(openings),
        filled=openings.count(TradeStatus.FILLED),
        expired=openings.count(TradeStatus.EXPIRED),
        closed_early=rows.filter(kind=Trade.Kind.CLOSE, status=TradeStatus.FILLED).count(),
        failed_legs=sum(order.filled < order.shares for trade in rows for order in trade.orders.all()),
        open_positions=agent.positions.open().count(),
        halted=halts.why_halted(agent),
        samples=samples,
        trades=trades,
        missed=tuple(_misses(agent)),
    )


def _trade(trade: Trade) -> TradeResult:
    return TradeResult(
        number=trade.pk,
        at=trade.created_at,
        kind="convert" if trade.purpose == Trade.Purpose.CONVERT else trade.kind,
        title=trade.title,
        status=trade.status,
        reason=_how_it_ended(trade),
        expected_profit=trade.expected_profit,
        profit=trade.actual_profit or ZERO,
        legs=tuple(_sent_legs(trade)) or tuple(_quoted_legs(trade)),
    )


def _how_it_ended(trade: Trade) -> str:
    return trade.status_reason if trade.is_finished else Missed.TAPE_ENDED()


def _sent_legs(trade: Trade) -> Iterator[LegResult]:
    for order in trade.orders.all():
        market, side = order.market.market, order.outcome.side
        fills = [fill for fill in order.fills.all() if fill.stands]
        yield LegResult(
            *(market.id, market.question, side, market.label(side), order.is_buy, order.shares, order.limit),
            filled=order.filled,
            amount=total(fill.amount for fill in fills),
            fee=total(fill.fee for fill in fills),
            is_repair=bool(order.repair),
        )


def _quoted_legs(trade: Trade) -> Iterator[LegResult]:
    markets = {row.venue_id: row.market for row in trade.markets.all()}
    for leg in trade.basket.legs if trade.is_opening else trade.sale_legs:
        market = markets[leg.market]
        yield LegResult(
            *(market.id, market.question, leg.side, market.label(leg.side), trade.is_opening),
            *(leg.shares, leg.limit),
            filled=ZERO,
            amount=ZERO,
            fee=ZERO,
        )


def _misses(agent: Agent) -> Iterator[Miss]:
    taken = agent.trades.filter(kind=Trade.Kind.OPEN, status=TradeStatus.FILLED, opportunity__isnull=False)
    rows = agent.feed.opportunities.exclude(pk__in=taken.values("opportunity")).defer("best")
    for row in rows.order_by("pk").prefetch_related("trades", "verdicts"):
        seconds = (row.closed_at - row.first_seen_at).total_seconds() if row.closed_at else None
        yield Miss(row.first_seen_at, row.title, seconds, row.profit, _why_missed(row))


def _why_missed(opportunity: Opportunity) -> str:
    """How its last trade ended, or else why the agent proposed none."""
    if trade := max(opportunity.trades.all(), key=lambda trade: trade.pk, default=None):
        return Missed.TRADE_ENDED(number=trade.pk, status=trade.status, reason=_how_it_ended(trade))
    return next((verdict.reason for verdict in opportunity.verdicts.all()), Missed.NOT_WEIGHED())
