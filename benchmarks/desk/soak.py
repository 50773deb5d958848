"""Many agents and many open pages on a real desk, while an opportunity comes `--every` so many seconds."""

import re
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from json import loads
from urllib.parse import urlencode

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from agents.models import Agent, AgentCommand, AgentEvent, Rule, Trade
from agents.models.trades import UNFINISHED
from agents.strategy import hiring
from benchmarks.desk.stage import RealDesk, real_desk
from benchmarks.desk.venue import Race
from benchmarks.measuring import Report, percentile, sizes
from dashboard.consumers import PULSE_SECONDS
from tests.exchange.server import Exchange
from tests.running_desk import wait_for

PAGES = ("/", "/overview/", "/positions/", "/agent/")
# In seconds: the silence after which a page gives up its socket.
SILENCE = 25
MOVES_WITH_TIME = r'<time[^>]*>[^<]*|<path class="(?:area|line)"[^>]*>'


class OpenPage:
    """A socket, and the regions that a browser would now be showing."""

    def __init__(self, desk: RealDesk, cookies: dict[str, str], page: str, agent: Agent) -> None:
        self.page, self.agent = page, agent
        self.regions: dict[str, str] = {}
        self.heard_at: list[float] = []
        self.cards_at: dict[int, float] = {}
        self.socket = connect(
            f"ws://127.0.0.1:{desk.port}/live/?{urlencode({'page': page, 'agent': agent.pk})}",
            origin=desk.url,
            additional_headers={"Cookie": "; ".join(map("=".join, cookies.items()))},
            open_timeout=60,
            proxy=None,
        )
        self._take(self.socket.recv(60))
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def shown(self) -> dict[str, str]:
        """Without times and the equity curve's line, which differ between any two looks."""
        return {name: re.sub(MOVES_WITH_TIME, "", html) for name, html in self.regions.items()}

    def longest_silence(self) -> float:
        return max(after - before for before, after in pairwise([*self.heard_at, time.time()]))

    def _listen(self) -> None:
        with suppress(ConnectionClosed):
            for message in self.socket:
                self._take(message)

    def _take(self, message: str | bytes) -> None:
        self.heard_at.append(time.time())
        regions = loads(message)["regions"]
        self.regions |= regions
        for trade in re.findall(r'id="trade-(\d+)"', regions.get("queue", "")):
            self.cards_at.setdefault(int(trade), self.heard_at[-1])


def hire(desk: RealDesk, count: int, interval: timedelta) -> list[Agent]:
    """Half trade by themselves. The rest propose, and their proposals expire."""
    Rule.objects.filter(scope="global").update(proposal_minutes=1)
    agents = [
        hiring.hire(desk.admin, f"agent-{number}", "polymarket", mode=mode, interval=interval)
        for number, mode in enumerate((["auto", "oversight"] * count)[:count])
    ]
    wait_for(lambda: not Agent.objects.filter(cycles=0).exists(), "every agent's first cycle")
    return agents


def run(agents: list[Agent], races: list[Race], every: int) -> dict[int, dict[int, datetime]]:
    """When each agent finished each of its cycles, by the cycle's number."""
    ends: defaultdict[int, dict[int, datetime]] = defaultdict(dict)
    rows = Agent.objects.filter(pk__in=[agent.pk for agent in agents])
    for race in races:
        moved_at = race.break_line()
        while time.time() < moved_at + every:
            for agent, number, ended_at in rows.values_list("pk", "cycles", "last_poll_at"):
                ends[agent][number] = ended_at
            time.sleep(0.5)
        race.mend()
    return ends


def judge_cycles(ends: dict[int, dict[int, datetime]], interval: timedelta, report: Report) -> None:
    """A cycle is due an interval after the last one ended. Two ends closer than that are a doubled cycle."""
    gaps = [after - before for each in ends.values() for before, after in pairwise(each.values())]
    unseen = sum(max(each) - min(each) + 1 - len(each) for each in ends.values())
    overdue = [datetime.now().astimezone() - max(each.values()) for each in ends.values()]
    missed = sum(gap >= 2 * interval for gap in gaps + overdue)
    doubled = unseen + sum(gap < interval for gap in gaps)
    report.note("Cycles", f"{len(gaps):,}")
    report.note("From due to finished", spread([(gap - interval).total_seconds() for gap in gaps]))
    report.check("Missed, doubled", f"{missed}, {doubled}", target="none", met=not missed and not doubled)


def judge_trades(pages: list[OpenPage], expected: int, report: Report) -> None:
    made, filled = Trade.objects.count(), Trade.objects.filter(status="filled").count()
    report.check("Trades", f"{made:,}, {filled:,} filled", target=f"{expected:,}", met=made == expected)
    report.note("Cycles with an error", str(AgentEvent.objects.filter(kind="cycle.failed").count()))
    delays = [
        page.cards_at.get(trade.pk, float("inf")) - trade.created_at.timestamp()
        for page in pages
        if page.page == "/" and page.agent.mode == "oversight"
        for trade in page.agent.trades.all()
    ]
    report.note("From proposal to card", spread(delays))
    silence = max(page.longest_silence() for page in pages)
    report.check("Longest silence", f"{silence:.1f} s", target=f"under {SILENCE} s", met=silence < SILENCE)


def come_to_rest(desk: RealDesk, agents: list[Agent]) -> None:
    for agent in agents:
        hiring.fire(desk.admin, agent)
    unfinished = Trade.objects.filter(status__in=UNFINISHED)
    wait_for(lambda: not unfinished.exists() and not AgentCommand.objects.exists(), "the desk to rest")
    time.sleep(2 * PULSE_SECONDS)


def stale_regions(desk: RealDesk, cookies: dict[str, str], pages: list[OpenPage]) -> Counter[str]:
    """Those that differ from the same page opened anew."""
    shown = [page.shown for page in pages]
    for page in pages:
        page.socket.close()
    stale = Counter[str]()
    for page, regions in zip(pages, shown, strict=True):
        fresh = OpenPage(desk, cookies, page.page, page.agent)
        fresh.socket.close()
        stale.update(name for name, html in fresh.shown.items() if html != regions[name])
    return stale


def spread(seconds: list[float]) -> str:
    median, p95 = percentile(seconds, 0.5), percentile(seconds, 0.95)
    return f"median {median:.1f}, p95 {p95:.1f}, worst {max(seconds):.1f} s"


def main() -> None:
    size, report = sizes(__doc__, agents=50, seconds=600, interval=60, every=60), Report("Soak")
    interval = timedelta(seconds=size.interval)
    with Exchange() as exchange:
        races = [Race(exchange) for _ in range(size.seconds // size.every)]
        with real_desk(exchange) as desk:
            hiring.adjust(desk.admin, Agent.objects.get(), continuous=False)
            agents, cookies = hire(desk, size.agents, interval), desk.cookies()
            pages = [OpenPage(desk, cookies, page, agent) for agent in agents for page in PAGES]
            report.note("Agents, sockets, seconds", f"{len(agents)}, {len(pages)}, {len(races) * size.every}")
            judge_cycles(run(agents, races, size.every), interval, report)
            judge_trades(pages, len(agents) * len(races), report)
            come_to_rest(desk, agents)
            stale = stale_regions(desk, cookies, pages)
            report.check("Regions left stale", str(dict(stale) or 0), target="none", met=not stale)
    report.finish()


if __name__ == "__main__":
    main()
