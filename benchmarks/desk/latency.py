"""From a book's move to a card and to an order: a real desk with a live agent, on the local exchange.

The times are by the wall clock, and include the exchange's and the browser's work. Use an idle machine.
"""

import random
import time
from collections import defaultdict
from typing import Any

from agents.models import Agent, Opportunity, Rule, StoredFeed, Trade
from agents.strategy import hiring
from benchmarks import bare
from benchmarks.desk.stage import RealDesk, real_desk
from benchmarks.desk.tabs import Tab, open_tabs
from benchmarks.desk.venue import Race, list_census
from benchmarks.measuring import Report, percentile, sizes
from tests.exchange.server import Exchange
from tests.running_desk import wait_for

CARD, APPROVE, AUTO = "Book to card", "Approve to first order", "Book to first order, in AUTO"
BARE = "Bare task to browser"
TARGETS = {CARD: 250, APPROVE: 150, AUTO: 250}
# The first trades of each kind load libraries and sign in, and are shown apart.
WARM_UPS = 1


class Trials:
    def __init__(self, exchange: Exchange, inbox: Tab, blank: Tab) -> None:
        self.inbox, self.blank = inbox, blank
        self.milliseconds: defaultdict[str, list[float]] = defaultdict(list)
        self._ordered_at: dict[str, float] = {}
        self._chance = random.Random(1)
        for route in ("POST /order", "POST /orders"):
            exchange.faults.add(route, self._note_order, None)

    def by_a_person(self, race: Race) -> None:
        moved_at = race.break_line()
        self._note(CARD, moved_at, self.inbox.arrival(race.event.title))
        self._pause()
        self._note(APPROVE, self.inbox.approve(race.event.title), self._first_order(race))

    def by_itself(self, race: Race) -> None:
        self._note(AUTO, race.break_line(), self._first_order(race))

    def bare(self, word: str) -> None:
        self._pause()
        sent_at = time.time()
        bare.say.delay(word)
        self._note(BARE, sent_at, self.blank.arrival(word))

    def _first_order(self, race: Race) -> float:
        """When it reached the exchange. Returns once its trade has filled."""
        tokens = [rival.tokens[1] for rival in race.rivals]
        wait_for(lambda: self._ordered_at.keys() >= set(tokens), f"the orders in {race.event.title}", 30)
        wait_for(Trade.objects.filter(title=race.event.title, status="filled").exists, "the fills", 30)
        return min(self._ordered_at[token] for token in tokens)

    def _pause(self) -> None:
        """Of uneven length, so that trials do not fall in step with the desk's own timers."""
        time.sleep(self._chance.uniform(0.3, 0.7))

    def _note(self, path: str, start: float, end: float) -> None:
        self.milliseconds[path].append(1000 * (end - start))

    async def _note_order(self, request: Any, proceed: Any) -> Any:
        arrived_at, body = time.time(), await request.json()
        for each in body if isinstance(body, list) else [body]:
            self._ordered_at.setdefault(each["order"]["tokenId"], arrived_at)
        return await proceed()


def await_census(report: Report) -> None:
    def coverage() -> dict[str, Any]:
        return StoredFeed.objects.get(kind="polymarket").coverage

    started = time.monotonic()
    for name, reached in (
        ("first books judged", lambda: coverage().get("books")),
        ("catalogue read and related", lambda: coverage().get("crawl", {}).get("done")),
        (
            "every book read",
            lambda: coverage()["streamed"] == coverage()["watched"] > coverage()["markets"] / 2,
        ),
    ):
        wait_for(reached, name, seconds=600)
        report.note(f"Start to {name}", f"{time.monotonic() - started:.0f} s")
    for name in ("markets", "streamed", "relations"):
        report.note(name.title(), f"{coverage()[name]:,}")
    report.note("Open opportunities", str(Opportunity.objects.filter(closed_at=None).count()))


def hire_live_agent(desk: RealDesk, races: list[Race]) -> Agent:
    """It weighs every opportunity, but its rules let it trade only the races."""
    Rule.objects.filter(scope="global").update(decision="watch")
    feed = StoredFeed.objects.get(kind="polymarket")
    for race in races:
        Rule.objects.create(scope="event", target=race.event.id, feed=feed, decision="rules")
    desk.go_live()
    Rule.objects.update(max_exposure=None)
    ready = Agent.objects.filter(funds="live", lifecycle="running", wallet_problem="", commands=None)
    return wait_for(ready.first, "the live agent")


def judge(trials: Trials, report: Report) -> None:
    for path, times in trials.milliseconds.items():
        first, rest = times[0], times[WARM_UPS:]
        median, p95 = percentile(rest, 0.5), percentile(rest, 0.95)
        result = f"median {median:.0f}, p95 {p95:.0f}, worst {max(rest):.0f}, first {first:.0f} ms"
        if target := TARGETS.get(path):
            report.check(path, result, target=f"p95 {target} ms", met=p95 <= target)
        else:
            report.note(path, result)


def main() -> None:
    size, report = sizes(__doc__, trials=40, events=100_000), Report("Latency")
    with Exchange() as exchange:
        list_census(exchange, size.events)
        races = [Race(exchange) for _ in range(2 * (WARM_UPS + size.trials))]
        with real_desk(exchange) as desk, bare.serving(desk.redis_url) as port:
            await_census(report)
            agent = hire_live_agent(desk, races)
            with open_tabs(f"{desk.url}/?agent={agent.pk}", desk.cookies(), port) as tabs:
                trials = Trials(exchange, *tabs)
                for mode, trial, some in (
                    ("oversight", trials.by_a_person, races[::2]),
                    ("auto", trials.by_itself, races[1::2]),
                ):
                    hiring.adjust(desk.admin, agent, mode=mode)
                    for race in some:
                        trials.bare(race.event.title)
                        trial(race)
            judge(trials, report)
    report.finish()


if __name__ == "__main__":
    main()
