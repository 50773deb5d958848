"""Runs several trials side by side, and says why their profits differ."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from threading import Event

from agents.backtest import worker
from agents.backtest.results import Result, TradeResult, Trial
from agents.backtest.worker import Progress
from agents.errors import DutchbookError
from agents.messages.backtests import Backtesting, Missed
from agents.models import TradeStatus
from agents.money import total


class Stopped(Exception):
    """The replays were told to stop."""


@dataclass(frozen=True, slots=True)
class Difference:
    """How much more one replay made than another, in one kind of trade on one subject."""

    title: str
    kind: str
    amount: Decimal
    # What happened in the replay that made less.
    reason: str


def run(
    trials: Sequence[Trial], *, processes: int, report: Callable[[float], None], stop: Event | None = None
) -> list[Result]:
    """Replay each trial, and report the share of the whole that is done. Setting `stop` raises Stopped."""
    return _Run(trials, report, stop or Event()).results(processes)


class _Run:
    """A delay cannot matter before the first trade. So of the trials that differ only in it, one leads, and
    the others wait until it trades. If it never does, its result is theirs."""

    def __init__(self, trials: Sequence[Trial], report: Callable[[float], None], stop: Event) -> None:
        self._trials, self._report, self._stop = trials, report, stop
        undelayed = [replace(trial, delay=timedelta(0), label="") for trial in trials]
        self._leaders = [undelayed.index(trial) for trial in undelayed]
        self._released = [Event() for _ in trials]
        self._untraded: dict[int, Result] = {}
        self._shares = [0.0] * len(trials)
        self._failed = Event()

    def results(self, processes: int) -> list[Result]:
        places = range(len(self._trials))
        futures: dict[int, Future[Result]] = {}
        with ThreadPoolExecutor(processes) as pool:
            try:
                # Leaders first, so that no follower takes the place of the trial that it waits for.
                for place in sorted(places, key=lambda place: self._leaders[place] != place):
                    futures[place] = pool.submit(self._replay, place)
                for future in as_completed(futures.values()):
                    future.result()
            except BaseException:
                self._failed.set()
                for released in self._released:
                    released.set()
                raise
        return [futures[place].result() for place in places]

    def _replay(self, place: int) -> Result:
        trial, leader = self._trials[place], self._leaders[place]
        if leader != place:
            self._released[leader].wait()
        self._note(place, Progress(0, has_traded=False))
        if same := self._untraded.get(leader):
            result = replace(same, label=trial.label, delay_seconds=trial.delay.total_seconds())
        else:
            result = self._run(place)
            if not result.trades:
                self._untraded[place] = result
        self._note(place, Progress(1, has_traded=True))
        return result

    def _run(self, place: int) -> Result:
        try:
            return worker.run(self._trials[place], partial(self._note, place))
        except DutchbookError as error:
            if len(set(self._leaders)) == 1:
                raise
            raise DutchbookError(
                Backtesting.IN_REPLAY(name=self._trials[place].label, problem=error)
            ) from None

    def _note(self, place: int, progress: Progress) -> None:
        if self._stop.is_set() or self._failed.is_set():
            raise Stopped
        if progress.has_traded:
            self._released[place].set()
        self._shares[place] = progress.share
        self._report(sum(self._shares) / len(self._shares))


def differences(base: Result, other: Result) -> list[Difference]:
    """Where `other` made more or less than `base`, the largest first. They add up to the whole difference."""
    before, after = _by_subject(base), _by_subject(other)
    found = []
    for subject in before | after:
        amount = total(each.profit for each in after[subject]) - total(
            each.profit for each in before[subject]
        )
        if amount:
            poorer, trades = (other, after[subject]) if amount < 0 else (base, before[subject])
            found.append(Difference(*subject, amount, _why_less(poorer, *subject, trades)))
    return sorted(found, key=lambda difference: -abs(difference.amount))


def _by_subject(result: Result) -> defaultdict[tuple[str, str], list[TradeResult]]:
    trades: defaultdict[tuple[str, str], list[TradeResult]] = defaultdict(list)
    for trade in result.trades:
        trades[trade.title, trade.kind].append(trade)
    return trades


def _why_less(result: Result, title: str, kind: str, trades: Sequence[TradeResult]) -> str:
    if unfilled := next((trade for trade in trades if trade.status != TradeStatus.FILLED), None):
        return Missed.TRADE_ENDED(number=unfilled.number, status=unfilled.status, reason=unfilled.reason)
    if kind == "open" and (miss := next((each for each in result.missed if each.title == title), None)):
        return miss.reason
    return Missed.OTHER_TERMS() if trades else Missed.NOT_PROPOSED()
